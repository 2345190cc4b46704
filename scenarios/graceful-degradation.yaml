name: graceful-degradation
description: The database runs at a third of its speed. What do we turn off first so that login and orders survive?
duration: 7m
runs: 3

clients:                                # a request's priority goes with it to the database
  login: { call: app/login, rate: 40/s, priority: 3, timeout: 2s }
  orders: { call: app/order, rate: 20/s, priority: 3, timeout: 2s }
  recommendations: { call: app/recommend, rate: 100/s, priority: 1, timeout: 2s, keys: { count: 2000, zipf: 0.8 } }
  reports: { call: app/report, rate: 1/s, priority: 0, timeout: 30s }

queues:
  notifications: { consumer: notifier, ttl: 1m }

services:
  app:
    instances: 2
    workers: 100
    endpoints:
      login:
        steps: [{ name: login, call: db/read }]
      order:
        steps: [{ name: order, call: db/write }, { call: notifications }]
      recommend:
        steps: [{ name: recommend, call: db/read, cache: { valid: 5s, inactive: 1h } }]
      report:
        steps: [{ name: report, call: db/scan }]
  notifier:
    workers: 8
    steps: [{ call: db/read, repeat: 3 }]
  db:
    workers: 16                         # about 9 are busy on a normal day; login and orders take 2.4
    endpoints:
      read: { time: { exponential: 30ms } }
      write: { time: { exponential: 60ms } }
      scan: { time: { uniform: [2s, 3s] } }

alerts:
  db-saturated: db.busy > 90% for 10s

events:
  - { name: slow-db, at: 2m, for: 3m, do: slow, factor: 3, service: db }

variants:
  shed:                                 # the database refuses lesser work first
    services.db.shed: &shed
      - { priority_below: 1, when_busy_above: 100% }
      - { priority_below: 2, when_busy_above: 125% }
  degrade:
    services.db.shed: *shed
    services.app.endpoints.recommend.steps.recommend.cache.use_stale: [shed, error]
    events:
      - { name: slow-db, at: 2m, for: 3m, do: slow, factor: 3, service: db }
      - name: runbook                   # an operator pauses reports and throttles notifications
        when: db-saturated
        after: 20s
        for: 3m
        do: set
        values: { clients.reports.rate: 0, services.notifier.workers: 1 }

slo:
  - login.p99 < 1s
  - orders.p99 < 1500ms
  - recommendations.success_rate >= 95%
