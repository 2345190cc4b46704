import { UserError } from "../../kernel/errors.js";
import type { WallClock } from "../../kernel/wall-clock.js";
import type { BreakerConfig } from "../../scenario/schema/call-policy.js";
import { AdaptiveBreaker } from "./adaptive.js";
import type { Breaker, BreakerFactory } from "./breaker.js";
import { ConsecutiveBreaker } from "./consecutive.js";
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
      if (Object.hasOwn(custom, config.name)) return custom[config.name](config.options);
      throw new UserError(
        `No breaker named "${config.name}" was supplied. A scenario cannot load code: pass it in the library's \`policies\` option.`,
      );
  }
}
