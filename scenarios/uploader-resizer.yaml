name: uploader-resizer
description: A slow resizer ties up the uploader in front of it, and browsing fails too. What contains the damage?
duration: 6m
runs: 5
zones: [a, b, c]

clients:
  uploads: { call: uploader/upload, rate: 20/s, size: { p50: 1, p99: 4 }, timeout: 15s }
  browsing: { call: uploader/browse, rate: 100/s, timeout: 2s }

services:
  uploader:
    instances: 3
    workers: 20                         # shared by both endpoints; an upload holds one while the resizer works
    endpoints:
      upload:
        steps: [{ wait: 100ms }, { name: resize, call: resizer }]
      browse:                           # never calls the resizer
        time: { p50: 20ms, p99: 100ms }
  resizer:
    instances: 9
    cores: 2
    workers: 4
    steps: [{ cpu: 400ms }]             # about 38/s in all, and 9/s while it is slow

events:
  - { name: slow-resizer, at: 1m, for: 2m, do: slow, factor: 4, service: resizer }

variants:
  timeout:
    services.uploader.endpoints.upload.steps.resize.timeout: 5s
  breaker:
    services.uploader.endpoints.upload.steps.resize:
      name: resize
      call: resizer
      timeout: 5s
      breaker: { type: rate, window: 20, open_for: 10s }
  bulkhead:                             # uploads may take 14 of the 20 workers, and wait 1s at most for one
    services.uploader.endpoints.upload.workers: 14
    services.uploader.queue: { timeout: 1s }
  queue:                                # answer at once and resize later; the delay moves to `photos.p99`
    queues.photos: { consumer: resizer }
    services.uploader.endpoints.upload.steps.resize.call: photos

slo:
  - browsing.success_rate >= 99.9%
