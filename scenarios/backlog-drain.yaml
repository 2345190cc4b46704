name: backlog-drain
description: For ten minutes 8,000 messages a second come in and 5,000 go out. How long to drain, and what expires?
duration: 15m
runs: 1                                 # nothing here is random, so every run would be the same

clients:
  producers:
    call: jobs
    arrivals: even
    rate:
      - { rate: 8000/s, for: 10m }
      - { rate: 3000/s }

queues:
  jobs: { consumer: worker }

services:
  worker:
    instances: 10
    workers: 10
    time: 20ms                          # 100 workers / 20ms = 5,000/s

events:                                 # twice the consumers: 10,000/s
  - { name: scale-out, at: 10m, do: scale, service: worker, to: 20 }

variants:
  ttl:                                  # the wait reaches 2m at 5m20s, and from then to 10m 3,000/s expire
    queues.jobs.ttl: 2m

slo:
  - jobs.expired == 0
  - jobs.drain < 5m
