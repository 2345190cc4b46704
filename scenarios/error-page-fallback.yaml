name: error-page-fallback
description: "`error_page 503 = @fallback` should reroute to a spare resizer. Which failures does it catch?"
duration: 4m
runs: 5

clients:
  uploads:
    call: resizer
    rate: 50/s
    timeout: 5s

services:
  resizer:
    instances: 3
    workers: 16
    time: { p50: 200ms, p99: 800ms }
    startup: 10s
    proxy:
      timeout: 2s
      rate_limit: { rate: 100r/s, burst: 150 }
      fallback: { on: [503], call: spare }
  spare:                                # slower, and its answers count as degraded
    instances: 2
    workers: 40
    time: { p50: 400ms, p99: 1500ms }

events:                                 # the resizer itself answers 503
  - { name: trouble, at: 1m, for: 1m, do: errors, status: 503, service: resizer }

variants:
  intercept:                            # proxy_intercept_errors on
    services.resizer.proxy.fallback.intercept_errors: true
  intercept-502-504:
    services.resizer.proxy.fallback: { on: [502, 503, 504], call: spare, intercept_errors: true }

cases:
  crash:                                # the proxy makes a 502
    events: [{ name: trouble, at: 1m, for: 1m, do: crash, service: resizer }]
  hang:                                 # the proxy makes a 504
    events: [{ name: trouble, at: 1m, for: 1m, do: hang, service: resizer }]
  spike:                                # the proxy's own rate limit makes a 503
    events: [{ name: trouble, at: 1m, for: 1m, do: set, values: { load: 4 } }]

slo:
  - uploads.success_rate >= 99.5%
