name: postmortem-zalando-dns
description: "After Zalando, 2019: retries multiply DNS queries, and every DNS pod runs out of memory, again and again."
# This reproduces the mechanism of the incident, not the company's numbers: only the memory limits and the ten
# queries a look-up are Zalando's.
duration: 6m
runs: 3

clients:
  shoppers:
    call: aggregator
    rate: 60/s
    timeout: 5s
    retry: { attempts: 4, backoff: 1s, jitter: full }

services:
  aggregator:
    instances: 4
    steps:
      - { call: dns, repeat: 10, timeout: 1s }   # no cache, and search domains make ten queries of one look-up
      - { call: reviews, timeout: 300ms }
  reviews:
    time: { p50: 20ms, p99: 80ms }
  dns:
    instances: 3
    steps: [{ cpu: { exponential: 2.5ms } }]     # 1,200 queries a second in all, twice the usual load
    memory: { limit: 100Mi, base: 70Mi, per_request: 1Mi }
    startup: 5s
    kubernetes: {}                      # a killed pod waits 0s, then 10s, 20s, 40s ... to restart

events:
  - { name: slow-reviews, at: 1m, for: 30s, do: slow, factor: 100, service: reviews }

variants:
  more-memory:                          # what ended the incident
    services.dns.memory.limit: 2000Mi
  dns-cache:                            # the lasting fix: a cache next to the caller
    clients.shoppers.keys: { count: 20 }
    services.aggregator.steps.0.cache: { valid: 30s }

slo:
  - shoppers.success_rate >= 99% during 2m..6m
  - dns.ooms == 0
