name: postmortem-chef-health-checks
description: "After Chef Supermarket, 2014: an impatient health check removes busy servers until none is left."
# This reproduces the mechanism of the incident, not the company's numbers: every figure here is made up.
duration: 10m

clients:
  users:
    call: site
    rate:
      - { rate: 15/s, for: 2m }
      - { rate: 40/s }                  # launch day: 83% of capacity, which is tight but enough
    timeout: 10s

services:
  site:
    instances: 4
    workers: 3
    time: { exponential: 250ms }        # 48/s in all
    health:
      steps: [{ wait: 20ms }]           # the probe waits for a worker behind users' requests
    proxy:
      health_check: { interval: 5s, timeout: 500ms, fails: 2, passes: 3 }

variants:
  patient-check:                        # the fix
    services.site.proxy.health_check.timeout: 5s
  more-workers:                         # with room to spare, even the impatient probe is answered in time
    services.site.workers: 6
  no-check:
    services.site.proxy: null
    services.site.health: null

slo:
  - users.success_rate >= 99.5%
