name: ad-server-backup
description: A backup server shows generic ads when the personalised ones fail. Which failures really reach it?
duration: 4m
runs: 5

clients:
  pages:
    call: ads
    rate: 150/s
    timeout: 1s                         # the page goes out without an ad after this

services:
  ads:
    instances:
      - { name: personalised, count: 3 }
      # Used only when no primary can be. Its answers count as degraded, never as plain successes.
      - { name: generic, backup: true, values: { time: 5ms } }
    workers: 16
    time: { p50: 40ms, p99: 150ms }
    startup: 10s
    proxy: { preset: nginx }            # moves on after a refusal or a 60s timeout, but not after a 500

events:
  - { name: outage, at: 1m, for: 1m, do: crash, service: ads, group: personalised }

variants:
  no-backup:
    services.ads.instances: [{ name: personalised, count: 3 }]
  short-timeout:                        # three tries of 250ms leave time for the backup
    services.ads.proxy: { preset: nginx, connect_timeout: 250ms, timeout: 250ms }
  timeout-and-500:
    services.ads.proxy:
      { preset: nginx, connect_timeout: 250ms, timeout: 250ms, next_upstream: { on: [error, timeout, 500] } }

cases:                                  # `base` is a crash
  hang: { events.outage.do: hang }
  errors: { events.outage.do: errors }

slo:
  - pages.success_rate >= 99.9%
