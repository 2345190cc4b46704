import { createRequire } from "node:module";
import { Resvg, type ResvgRenderOptions, renderAsync } from "@resvg/resvg-js";

const { resolve } = createRequire(import.meta.url);

const HANGUL = /\p{Script=Hangul}/u;
/** Anything beyond Latin, Greek, Cyrillic, Hangul, punctuation, arrows, mathematical signs and ticks. */
const BEYOND_PACKAGED_FONTS = /[^\s -\u04ff\u1e00-\u22ff\u25a0-\u25ff\u2713\u2717\ufffd\p{Script=Hangul}]/u;
const ZOOM = 1.25;
/** Characters of SVG. Each thread that has drawn keeps some 5 MB, which a small picture does not repay. */
const WORTH_A_THREAD = 25_000;

/** Draws with packaged fonts, so a bare container gives the same picture. Other fonts load only if the text needs them. */
export async function chartPng(svg: string): Promise<Uint8Array> {
  const fonts = ["dejavu-fonts-ttf/ttf/DejaVuSans.ttf", "dejavu-fonts-ttf/ttf/DejaVuSans-Bold.ttf"];
  if (HANGUL.test(svg)) fonts.push("@expo-google-fonts/nanum-gothic/400Regular/NanumGothic_400Regular.ttf");
  const options: ResvgRenderOptions = {
    font: {
      fontFiles: fonts.map((font) => resolve(font)),
      defaultFontFamily: "DejaVu Sans",
      loadSystemFonts: BEYOND_PACKAGED_FONTS.test(svg),
    },
    fitTo: { mode: "zoom", value: ZOOM },
    logLevel: "off",
  };
  const image = svg.length < WORTH_A_THREAD ? new Resvg(svg, options).render() : await renderAsync(svg, options);
  return image.asPng();
}
