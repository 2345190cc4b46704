import { isMap } from "../../sim/scenario/paths.js";
import { readUpTo, whyUnreadable } from "../text-file.js";
import { isManifest, readKubernetes } from "./kubernetes/index.js";
import { type Log, refuse, startOf } from "./log.js";
import { readNginx } from "./nginx/index.js";
import { isDump } from "./nginx/tree.js";
import type { App, Upstream, Workload } from "./parts.js";
import { layersOfProperties, layersOfYaml } from "./spring/files.js";
import { isSpring, readSpring, type SpringFile } from "./spring/index.js";
import { FILE_BYTES_MAX, type Source, sourceOf } from "./text.js";
import { documentsOf, type YamlDocument } from "./yaml.js";

export interface ReadOptions {
  /** Which location stands for an upstream that several use: its path, or FILE:LINE. */
  locations?: string[];
  /** Spring profiles, in place of `spring.profiles.active`. */
  profiles?: string[];
}

export interface Parts {
  upstreams: Upstream[];
  workloads: Workload[];
  apps: App[];
}

/** `-` is standard input. */
export async function readSource(file: string): Promise<Source> {
  const text = await readUpTo(file, FILE_BYTES_MAX).catch((error) =>
    refuse({ file, line: 0, column: 0 }, whyUnreadable(error)),
  );
  return sourceOf(file === "-" ? "stdin" : file, text);
}

/** By the file's name, or else by its first line that is not a comment. */
function syntaxOf({ file, text }: Source): "nginx" | "yaml" | "properties" {
  if (/\.conf\b/i.test(file.split(/[/\\]/).at(-1) ?? "") || isDump(text)) return "nginx";
  if (/\.(?:ya?ml|json)$/i.test(file)) return "yaml";
  if (/\.properties$/i.test(file)) return "properties";
  const first = /^[ \t]*([^\s#!].{0,200})/m.exec(text)?.[1] ?? "";
  if (/^[\w.[\]-]+[ \t]*=/.test(first)) return "properties";
  return /^(?:---|%YAML|\[|\{(?![{%])|- |"?[\w.-]+"?:(?:\s|$))/.test(first) ? "yaml" : "nginx";
}

const ENVOY_KEYS = [
  "static_resources",
  "staticResources",
  "dynamic_resources",
  "dynamicResources",
  "admin",
  "clusters",
  "configs",
];

function refuseYaml([document]: YamlDocument[]): never {
  const keys = isMap(document.value) ? Object.keys(document.value) : [];
  const at = document.positionOf([]);
  if (keys.some((key) => ENVOY_KEYS.includes(key))) {
    refuse(
      at,
      "Envoy's configuration is not supported. A proxy's `outlier` takes Envoy's field names: write it by hand.",
    );
  }
  if (keys.includes("clients") && keys.includes("services"))
    refuse(at, "This is a scenario already. `brownout run` runs it.");
  return refuse(
    at,
    "This kind of file is not supported: it is neither a Kubernetes manifest nor Spring Boot's configuration.",
  );
}

/** Maven fills in `@project.version@` when it builds; until then the "@" is not even YAML. */
function withBuildValuesQuoted({ file, text }: Source): Source {
  return { file, text: text.replace(/(:[ \t]{1,80})(@[\w.-]+@)(?=[ \t]*(?:#|$))/gm, '$1"$2"') };
}

export function readParts(sources: Source[], options: ReadOptions, log: Log): Parts {
  const nginx: Source[] = [];
  const manifests: YamlDocument[][] = [];
  const spring: SpringFile[] = [];
  for (const source of sources) {
    const syntax = syntaxOf(source);
    if (syntax === "nginx") {
      nginx.push(source);
      continue;
    }
    const documents = syntax === "yaml" ? documentsOf(withBuildValuesQuoted(source)) : [];
    if (documents.some(isManifest)) {
      manifests.push(documents);
      continue;
    }
    const layers = syntax === "yaml" ? layersOfYaml(documents) : layersOfProperties(source);
    if (isSpring(layers)) spring.push({ file: source.file, layers });
    else if (documents.length > 0 && !/(?:^|[/\\])application[^/\\]*$/.test(source.file)) refuseYaml(documents);
    else log.leaveOut(startOf(source.file), "This file has no setting of Kubernetes or Spring Boot.");
  }
  const upstreams = readNginx(nginx, options.locations ?? [], log);
  const parts = {
    upstreams,
    workloads: readKubernetes(manifests.flat(), log),
    apps: readSpring(spring, options.profiles, log),
  };
  log.throwErrors();
  return parts;
}
