name: starter
description: A small service that loses an instance. Start here, and change the numbers to your own.
duration: 5m                            # simulated time; each cell is run 10 times with different random numbers

# Nothing is on unless this file says so: no hidden timeout, retry, limit or health check.
clients:
  users:
    call: api
    rate: 100/s                         # or stages: [{ rate: 100/s, for: 1m }, { ramp_to: 300/s, for: 2m }]
    timeout: 2s

services:
  api:
    instances: 4
    workers: 8                          # requests in progress at once on each instance; the rest wait
    time: { p50: 80ms, p99: 400ms }     # measured at low load, so that it holds no queueing

events:
  - { name: crash, at: 2m, for: 1m, do: crash, service: api, instance: 0 }

# What you might ship. Each variant sets dotted paths; the file as written is the variant `base`.
variants:
  health-check:                         # requests still fail until the next probe
    services.api.proxy.health_check: { interval: 5s }
  nginx:                                # a refused request goes on to the next instance at once
    services.api.proxy.preset: nginx

# What might happen. Every variant meets every case.
cases:
  double-traffic: { load: 2 }

# An objective holds only if it holds in every run. `p99` counts a failed request as too slow.
slo:
  - users.success_rate >= 99.9%
  - users.p99 < 1s
