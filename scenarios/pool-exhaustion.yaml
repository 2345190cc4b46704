name: pool-exhaustion
description: Scaling to 50 pods with pools of 20 asks a database for 1,000 connections, and it allows 500.
duration: 5m
runs: 3
zones: [a, b, c]

clients:
  users:
    call: api
    rate:
      - { rate: 300/s, for: 2m }
      - { ramp_to: 750/s, for: 30s }
    timeout: 3s

services:
  api:
    instances: 20                       # 400 connections, open even when idle: that is HikariCP's default
    workers: 200
    steps:
      - cpu: { exponential: 35ms }      # 750/s needs 26 cores
      - { call: db, pool: main }
    pools:
      main: { to: db, size: 20, timeout: 1s }
    startup: 20s
    kubernetes:
      readiness: { period: 5s }
  db:
    zone: none
    max_connections: 500
    time: { p50: 20ms, p99: 100ms }     # 750/s keeps about 19 connections busy, in the whole fleet

events:                                 # the 30 new pods share the last 100 connections, which do until queries slow down
  - { name: scale-out, at: 1m, do: scale, service: api, to: 50 }
  - { name: slow-queries, at: 3m, for: 1m, do: slow, factor: 15, service: db }

variants:
  pools-of-8:                           # 400 in all, which leaves room for a rolling update's extra pods
    services.api.pools.main.size: 8
  open-on-demand:
    services.api.pools.main.min_idle: 2

cases:
  calm: { events.slow-queries: null }

slo:
  - users.success_rate >= 99.9%
  - users.p99 < 2s
