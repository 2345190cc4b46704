name: custom-policies
description: A balancer and a breaker of our own, beside the built-in ones.
duration: 1m
runs: 3

clients:
  users: { call: api, rate: 200/s, timeout: 1s }

services:
  api:
    instances: 6
    workers: 8
    time: { p50: 30ms, p99: 120ms }

variants:
  least-conn:
    services.api.proxy.balance: least_conn
  peak-ewma:
    services.api.proxy.balance: { custom: peak-ewma, options: { decay_ms: 5000 } }
  consecutive:
    clients.users.breaker: { type: consecutive, failures: 5, open_for: 10s }
  doubling:
    clients.users.breaker: { type: custom, name: doubling, options: { failures: 5, first_wait_ms: 250 } }

cases:
  slow-instance:
    events: [{ at: 10s, for: 40s, do: slow, service: api, instance: 0, factor: 10 }]
  blip:
    events: [{ at: 10s, for: 1s, do: crash, service: api }]
