name: campaign-peak
description: A campaign triples a shop's traffic. Is the autoscaler quick enough, or must we scale out beforehand?
duration: 4m30s
runs: 2                                 # a run is 1.4 million requests; use more --runs before you rely on an edge
zones: [a, b, c]

clients:
  shoppers:
    call: shop
    rate:
      - { rate: 2000/s, for: 30s }
      - { ramp_to: 6000/s, for: 30s }
    keys: { count: 20000, zipf: 1 }
    timeout: 2s
    retry: { attempts: 2, backoff: 1s, jitter: full }

services:
  shop:
    instances: 12                       # 417/s each, so 5,000/s in all
    cores: 1
    workers: 50
    queue: { limit: 100 }
    steps:
      - cpu: { exponential: 2.4ms }
      - call: catalog
    startup: 2m                         # with the autoscaler's own lag, help comes nearly 3 minutes after the rise begins
    kubernetes:
      readiness: { period: 5s }
    autoscale: { min: 12, max: 80, cpu: 60% }
    cost: 0.05
    proxy:                              # matters only when `plan` takes a zone away
      connect_timeout: 100ms
      next_upstream: { on: [error, timeout] }
      health_check: { interval: 2s, timeout: 1s }
  catalog:
    zone: none
    workers: 8
    time: { exponential: 20ms }         # 400/s: plenty behind a warm cache, and far too little behind an empty one
    proxy:
      cache: { valid: 10m, warm: true }

events:                                 # the campaign's prices go live as the traffic starts to rise
  - { name: new-prices, at: 30s, do: flush, service: catalog }

variants:
  scale-out:                            # enough pods, which all wait for the catalog while its cache refills
    services.shop.instances: 24
    services.shop.autoscale.min: 24
  prepared:                             # the new prices are also in the cache beforehand
    services.shop.instances: 24
    services.shop.autoscale.min: 24
    events: []

slo:
  - shoppers.success_rate >= 99.9%
  - shoppers.p99 < 500ms
