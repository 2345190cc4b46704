type Child = Node | string | false | null | undefined;

/** Strings become text nodes, so no name can become markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string = "",
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter((child): child is Node | string => Boolean(child)));
  return made;
}

export function byId(id: string): HTMLElement {
  return document.getElementById(id) as HTMLElement;
}

export function select(label: string, options: string[], chosen: number, onChange: (at: number) => void): HTMLElement {
  const list = element("select", "", ...options.map((text) => new Option(text)));
  list.selectedIndex = chosen;
  list.ariaLabel = label;
  list.addEventListener("change", () => onChange(list.selectedIndex));
  return element("label", "", element("span", "", label), list);
}
