name: resizer-memory-spike
description: A burst of huge photos fills a resizer's memory. Does a health check stop the kills, or does it take a cap?
duration: 8m
zones: [a, b, c]

clients:
  uploads:
    call: resizer
    rate: 26/s                          # about half of what 24 cores can resize
    size: { p50: 1, p99: 4 }
    timeout: 15s
    retry: &retry { attempts: 3, backoff: 1s, jitter: full }
  panoramas:                            # one customer imports an album: 8/s x 8 x 400ms asks for 26 more cores
    call: resizer
    at: 2m
    for: 30s
    rate: 8/s
    size: 8                             # 320Mi each, so five leave an instance almost full
    timeout: 15s
    retry: *retry

services:
  resizer:
    instances: 12
    cores: 2
    steps: [{ cpu: 400ms }]
    # With no `workers`, every request starts at once. They share the cores, so each stays longer and holds its memory.
    memory: { limit: 2Gi, base: 300Mi, per_request: 40Mi }
    startup: 20s
    health: { memory_above: 80% }
    proxy: { preset: nginx }            # refused and reset requests go on to the next instance, big ones too

variants:
  health-check:
    services.resizer.proxy.health_check: { interval: 3s, timeout: 1s }
  slow-start:
    services.resizer.proxy: { preset: nginx, health_check: { interval: 3s, timeout: 1s }, slow_start: 30s }
  double-memory:
    services.resizer.memory.limit: 4Gi
  worker-cap:                           # a waiting request holds no memory, so none is killed; 99% is met only just
    services.resizer.workers: 4
    services.resizer.queue: { timeout: 5s }

slo:
  - uploads.success_rate >= 99%
  - resizer.ooms == 0
