name: hedging
description: A second copy of a slow request cuts the tail. How soon should it go, and when does it backfire?
duration: 2m
runs: 5

clients:
  users:
    call: search
    rate: 400/s                         # the mean time is 19ms, so 7.6 of 20 workers are busy
    timeout: 2s

services:
  search:
    instances: 5
    workers: 4
    # Slowness is the luck of one attempt, as with a garbage collection. A hedge cannot help a request that is big.
    time:
      mix:
        - { share: 97%, value: { uniform: [5ms, 15ms] } }
        - { share: 3%, value: { uniform: [200ms, 400ms] } }
    proxy: { balance: least_conn }

variants:
  hedge-late:                           # the slow 3% are sent twice; once a queue forms all are, and it never clears
    clients.users.hedge: { after: 30ms }
  hedge-at-once:                        # every request is sent twice
    clients.users.hedge: { after: 0 }
  hedge-and-cancel:                     # the copy that loses stops working
    clients.users.hedge: { after: 30ms }
    services.search.on_disconnect: cancel

cases:
  busy: { load: 1.75 }                  # two thirds of the workers

slo:
  - users.p99 < 150ms
