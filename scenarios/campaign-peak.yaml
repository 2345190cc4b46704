name: campaign-peak
description: A campaign triples a shop's traffic. Is the autoscaler quick enough, or must we scale out beforehand?
duration: 4m30s
runs: 2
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
    instances: 12
    cores: 1
    workers: 50
    queue: { limit: 100 }
    steps:
      - cpu: { exponential: 2.4ms }
      - call: catalog
    startup: 2m
    kubernetes:
      readiness: { period: 5s }
    autoscale: { min: 12, max: 80, cpu: 60% }
    cost: 0.05
  catalog:
    zone: none
    workers: 8
    time: { exponential: 20ms }
    proxy:
      cache: { valid: 10m, warm: true }

events:
  - { name: new-prices, at: 30s, do: flush, service: catalog }

variants:
  scale-out:
    services.shop.instances: 24
    services.shop.autoscale.min: 24
  prepared:
    services.shop.instances: 24
    services.shop.autoscale.min: 24
    events: []

slo:
  - shoppers.success_rate >= 99.9%
  - shoppers.p99 < 500ms
