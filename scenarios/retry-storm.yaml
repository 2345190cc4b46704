name: retry-storm
description: A database stalls for ten seconds, and one retry keeps it down for good. What brings it back?
duration: 5m
runs: 5

clients:
  app:
    call: db
    rate: 240/s                         # 80% of capacity; 160% once every request is sent twice
    timeout: 1s
    retry: { attempts: 2 }

services:
  db:
    workers: 3
    time: { exponential: 10ms }         # 3 workers / 10ms = 300/s
    # By default the queue has no limit, and work goes on after its caller has left.

events:
  - { name: stall, at: 1m, for: 10s, do: pause, service: db }

variants:
  backoff:                              # delays each retry, but sends as many, so it does not help
    clients.app.retry: { attempts: 2, backoff: 2s, jitter: full }
  no-retries:
    clients.app.retry: null
  retry-budget:                         # at most 264/s, which is under capacity
    clients.app.retry.budget: { ratio: 10% }
  short-queue:                          # 150 waiting is half a second of work, well inside the timeout
    services.db.queue: { limit: 150 }
  cancel-abandoned:
    services.db.on_disconnect: cancel

cases:
  quiet: { load: 0.5 }                  # twice 120/s is still under capacity

slo:
  - app.success_rate >= 99% during 3m..5m
