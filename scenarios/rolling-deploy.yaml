name: rolling-deploy
description: New pods start cold and slow. How fast can a rolling update go at peak without hurting users?
duration: 10m
runs: 3
zones: [a, b, c]

clients:
  users:
    call: api
    rate: 300/s                         # 62% of 12 cores
    timeout: 2s

services:
  api:
    instances: 12
    workers: 50
    queue: { limit: 50 }
    steps: [{ cpu: { exponential: 25ms } }]
    startup: 20s
    cold: { for: 45s, slowdown: 3 }     # ready, but still compiling: a third of its speed at first
    kubernetes:
      readiness: { period: 5s }

events:                                 # Kubernetes' defaults: 25% extra pods, and 25% may be missing
  - { name: deploy, at: 1m, do: deploy, service: api }

variants:
  surge-only:
    events.deploy.max_unavailable: 0
  paced:                                # two at a time, each warm before an old pod goes
    events.deploy: { name: deploy, at: 1m, do: deploy, service: api, max_surge: 2, max_unavailable: 0, min_ready: 45s }
  paced-least-conn:                     # round robin gives a cold pod a full share; this gives it what it can do
    events.deploy: { name: deploy, at: 1m, do: deploy, service: api, max_surge: 2, max_unavailable: 0, min_ready: 45s }
    services.api.proxy.balance: least_conn

cases:
  off-peak: { load: 0.4 }

slo:
  - users.success_rate >= 99.9%
  - users.p99 < 500ms
