import type { WallClock } from "../../kernel/wall-clock.js";
import type { BreakerConfig } from "../../scenario/schema/call-policy.js";
import { AdaptiveBreaker } from "./adaptive.js";
import type { Breaker, BreakerFactory } from "./breaker.js";
import { ConsecutiveBreaker } from "./consecutive.js";
import { customBreaker } from "./custom.js";
import { RateBreaker } from "./rate.js";

export function createBreaker(config: BreakerConfig, wall: WallClock, custom: Record<string, BreakerFactory>): Breaker {
  switch (config.type) {
    case "consecutive":
      return new ConsecutiveBreaker(config);
    case "rate":
      return new RateBreaker(config, wall);
    case "adaptive":
      return new AdaptiveBreaker(config);
    case "custom":
      return customBreaker(config.name, config.options, custom);
  }
}
