name: retry-budget
description: Two layers each try three times. What does a failing database receive, with and without a retry budget?
duration: 3m
runs: 5

clients:
  users:
    call: api
    rate: 100/s
    timeout: 3s
    retry: { attempts: 3, backoff: 100ms, jitter: full }

services:
  api:
    instances: 4
    steps:
      - call: db
        timeout: 500ms
        retry: { attempts: 3, backoff: 20ms, jitter: full }
  db:
    workers: 4
    time: { exponential: 10ms }         # 400/s: four times the load, and a failed query costs as much as a good one

events:
  - { name: trouble, at: 1m, for: 30s, do: errors, service: db, error_rate: 100% }

variants:
  no-retries:
    clients.users.retry: null
    services.api.steps.0.retry: null
  one-layer:                            # retry only next to what fails
    clients.users.retry: null
  budget:                               # each new call earns a tenth of a retry
    clients.users.retry.budget: { ratio: 10% }
    services.api.steps.0.retry.budget: { ratio: 10% }

cases:                                  # in `base` every query fails
  flaky: { events.trouble.error_rate: 5% }
  half: { events.trouble.error_rate: 50% }

slo:
  - users.success_rate >= 99.9% during 100s..3m
  - db.received <= 4500 during trouble  # one and a half times the usual load
