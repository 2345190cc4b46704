name: stale-cache
description: A cache serves stale pages while its service is down. How many does `inactive=15s` throw away first?
duration: 8m
warmup: 3m                              # the cache starts empty
runs: 5

clients:
  readers:
    call: albums
    rate: 200/s
    keys: { count: 5000, zipf: 1 }      # the top page is read 22 times a second, the last once in 4 minutes
    timeout: 3s

services:
  albums:
    instances: 3
    workers: 16
    time: { p50: 40ms, p99: 200ms }
    startup: 10s
    proxy:
      timeout: 1s
      cache:
        valid: 30s                      # how long an entry is fresh
        inactive: 15s                   # an entry that nobody reads for this long is deleted, fresh or not
        use_stale: [error, timeout, updating]

events:
  - { name: outage, at: 4m, for: 2m, do: crash, service: albums }

variants:
  no-stale:
    services.albums.proxy.cache.use_stale: null
  keep-an-hour:
    services.albums.proxy.cache.inactive: 1h

cases:
  hang: { events.outage.do: hang }      # a stale answer now comes only after the proxy's timeout

slo:
  - readers.success_rate >= 90% during outage
