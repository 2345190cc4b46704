name: postmortem-square-retries
description: "After Square, 2017: hundreds of immediate retries hold a shared store down, and a restart does not help."
# This reproduces the mechanism of the incident, not the company's numbers: only the 500 attempts are Square's.
duration: 6m
runs: 3

clients:
  logins: { call: auth, rate: 20/s, timeout: 3s }

services:
  auth:
    instances: 4
    workers: 50
    queue: { limit: 50 }
    startup: 5s
    steps:
      - { call: store, timeout: 300ms, retry: { attempts: 500 } }
  store:                                # one thread, 50/s
    workers: 1
    queue: { limit: 100 }
    time: { uniform: [10ms, 30ms] }

events:
  - { name: hiccup, at: 1m, for: 5s, do: slow, factor: 10, service: store }
  - { name: restart, at: 2m, for: 5s, do: crash, service: auth, share: 50% }

variants:
  lower-retries-at-4m:                  # what ended the incident
    events:
      - { name: hiccup, at: 1m, for: 5s, do: slow, factor: 10, service: store }
      - { name: restart, at: 2m, for: 5s, do: crash, service: auth, share: 50% }
      - { name: fix, at: 4m, do: set, values: { services.auth.steps.0.retry.attempts: 2 } }
  two-attempts:                         # the fix, shipped beforehand
    services.auth.steps.0.retry: { attempts: 2, backoff: 100ms, jitter: full }

slo:
  - logins.success_rate >= 99% during 5m..6m
