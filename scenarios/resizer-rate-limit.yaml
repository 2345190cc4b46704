name: resizer-rate-limit
description: A limit of 100r/s with burst 150 guards a resizer. Should it be central, or on each instance?
duration: 5m
runs: 5
zones: [a, b, c]

clients:
  uploads:
    call: resizer
    rate: 60/s
    size: { p50: 1, p99: 4 }
    timeout: 15s

services:
  resizer:
    instances: 12
    cores: 4
    steps: [{ cpu: 330ms }]             # with the sizes above, about 10/s an instance and 120/s in all
    memory: { limit: 2Gi, base: 300Mi, per_request: 40Mi }
    startup: 20s
    proxy:
      health_check: { interval: 3s, timeout: 1s }

events:
  - { name: spike, at: 1m, for: 2m, do: set, values: { clients.uploads.rate: 200/s } }

variants:
  central:                              # NGINX's limit_req: up to 150 requests are held, the last for 1.5s
    services.resizer.proxy.rate_limit: { rate: 100r/s, burst: 150 }
  central-nodelay:                      # the same requests pass, without being held
    services.resizer.proxy.rate_limit: { rate: 100r/s, burst: 150, nodelay: true }
  per-instance:                         # the same line copied to 12 instances allows 1,200/s
    services.resizer.rate_limit: { rate: 100r/s, burst: 150 }
  per-instance-share:                   # a twelfth each
    services.resizer.rate_limit: { rate: 500r/m, burst: 12 }

cases:
  zone-down:                            # the eight that are left can do 80/s
    events:
      - { name: spike, at: 1m, for: 2m, do: set, values: { clients.uploads.rate: 200/s } }
      - { name: outage, at: 30s, for: 3m, do: crash, zone: b }

slo:
  - resizer.ooms == 0
  - uploads.goodput >= 60/s during spike
