name: postmortem-slack-autoscaler
description: "After Slack, 2021: a slow network leaves threads waiting, CPU falls, and the autoscaler removes servers."
# This reproduces the mechanism of the incident, not the company's numbers: every figure here is made up.
duration: 15m
runs: 3

clients:
  users: { call: web, rate: 200/s, timeout: 5s }

services:
  web:
    instances: 10
    workers: 8
    queue: { limit: 20 }
    steps:
      - cpu: { exponential: 25ms }      # five cores in all: ten instances at 50%
      - call: backend
    startup: 1m
    autoscale: { min: 3, max: 60, cpu: 50% }
  backend:
    zone: none
    time: { p50: 20ms, p99: 80ms }

events:                                 # each request now holds its thread for most of a second
  - { name: packet-loss, at: 1m, for: 10m, do: latency, delay: { exponential: 700ms }, service: backend }

variants:
  no-scale-down:                        # keeps the ten, which are still too few
    services.web.autoscale.min: 10
  scale-on-threads:                     # the fix: follow the resource that runs out
    services.web.autoscale.busy: 60%

slo:
  - users.success_rate >= 99% during 6m..15m
