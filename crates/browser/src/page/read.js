// Reads a document into the items of an outline. Layout wrappers are left out, and texts are joined by line.

import { elementBox, locate, shown } from "./boxes.js";
import { finishContainer, isRowOf, MAX_ROW_PARTS } from "./containers.js";
import { CONTROLS, finishControl, isRowOfButtons } from "./controls.js";
import {
  ancestry,
  childrenOf,
  clipAround,
  clips,
  elementAt,
  elementOf,
  focusedElement,
  idOf,
  isHidden,
  overlap,
  styleOf,
  textsIn,
  viewport,
} from "./dom.js";
import { ICON_SIZE, picturesInDrawing, picturesOf } from "./drawings.js";
import { describeField, drawnBox, dropdownsIn, fieldRole, hasOnClass, listsIn, optionsOf } from "./fields.js";
import { keepKeys, renewReusedRows } from "./identity.js";
import { Content, flatten, has, mark, nameByText } from "./items.js";
import { givenName, iconName, knownHeaders } from "./names.js";
import {
  clickableRole,
  growing,
  isBackdrop,
  isClickable,
  isToast,
  isVirtual,
  markedRole,
  toastText,
} from "./roles.js";
import { rowsNear } from "./rows.js";
import { virtualPartOf } from "./tables.js";
import { observe, takeUnreadToasts } from "./watch.js";

/** @typedef {import("./dom.js").Box} Box */
/** @typedef {import("./dom.js").Style} Style */
/** @typedef {import("./items.js").Item} Item */
/** @typedef {{ whole: boolean, options: boolean, ids: boolean }} Scope */
/** What an element has from those around it. @typedef {{ clip: Box | null, positionedClip: Box | null, cursor: string, depth: number }} Place */

const MAX_ELEMENTS = 200_000;
const MAX_DEPTH = 400;
const UNDRAWN = new Set(["script", "style", "noscript", "template", "head", "datalist", "defs", "title"]);

class Reader {
  count = 0;
  /** The modal dialogs, which an outline has after the page that they block. @type {Item[]} */
  modals = [];
  focused = focusedElement();
  window = viewport();
  /** @type {Element[]} */
  fields = [];
  /** The drawn box of the last field, whose pictures are no elements of their own. @type {Element | undefined} */
  fieldBox;

  /** @param {Scope} scope @param {Element} root */
  constructor(scope, root) {
    this.scope = scope;
    knownHeaders.clear();
    /** The text box of each dropdown, by its drawn box. */
    this.dropdowns = new Map(dropdownsIn(root));
  }

  /** @param {Element} parent @param {Style} style @param {Place} outer @param {Content} content */
  addChildren(parent, style, outer, content, cursor = style.cursor) {
    const clip =
      outer.clip && clips(parent, style) ? overlap(outer.clip, parent.getBoundingClientRect()) : outer.clip;
    const place = {
      clip,
      positionedClip: style.position === "static" ? outer.positionedClip : clip,
      cursor,
      depth: outer.depth + 1,
    };
    if (parent.shadowRoot) {
      observe(parent.shadowRoot);
      for (const [box, input] of dropdownsIn(parent.shadowRoot)) this.dropdowns.set(box, input);
    }
    const rows = this.scope.whole ? null : rowsNear(parent, clip ?? this.window);
    content.unread += rows ? parent.childElementCount - rows.length : 0;
    const isClosed = parent instanceof HTMLDetailsElement && !parent.open;
    const children = isClosed ? parent.querySelectorAll(":scope > summary") : (rows ?? childrenOf(parent));
    for (let index = 0; index < children.length; index++) {
      const child = children[index];
      if (child instanceof Element) this.addElement(child, place, content);
      else if (child instanceof Text && style.visibility === "visible") {
        const { data } = child;
        if (!data.trim()) content.text += data && " ";
        else
          content.addText(
            child,
            `${idOf(parent)}.${index}`,
            clip,
            data.includes("\n") && style.all.whiteSpace.startsWith("pre"),
          );
      }
    }
  }

  /** An item with what every element has: its box and its common states. @param {Element} element @param {string} role @param {Place} place @returns {Item} */
  itemFor(element, role, place, drawn = element) {
    const box = place.clip ? shown(elementBox(drawn), place.clip) : undefined;
    const id = (this.scope.ids && (element.id || element.getAttribute("data-testid"))) || undefined;
    const item = { key: String(idOf(element)), role, name: "", box, id };
    mark(item, "FOCUSED", element === this.focused && role !== "webarea");
    if (element.localName === "td" && !element.hasAttributes()) return item;
    mark(item, "DISABLED", element.matches(":disabled,[aria-disabled=true]"));
    mark(item, "FOCUSABLE", /** @type {HTMLElement} */ (element).tabIndex >= 0);
    mark(item, "SELECTED", element.matches("[aria-selected=true],[aria-current]:not([aria-current=false])"));
    const isOpen =
      element.localName === "summary"
        ? String(element.parentElement?.hasAttribute("open"))
        : element.ariaExpanded;
    mark(item, "EXPANDED", isOpen === "true" && role !== "textfield");
    mark(item, "COLLAPSED", isOpen === "false" && CONTROLS.has(role));
    return item;
  }

  /** @param {Element} element @param {string} role @param {Place} place @returns {Item} */
  fieldItem(element, role, place) {
    const drawn = drawnBox(element);
    this.fields.push(element);
    this.fieldBox = drawn === element ? undefined : drawn;
    const [item, field] = [this.itemFor(element, role, place, drawn), describeField(element, role, drawn)];
    const children =
      element instanceof HTMLSelectElement && this.scope.options ? optionsOf(element) : undefined;
    return { ...item, ...field, states: [...(item.states ?? []), ...field.states], children };
  }

  /** @param {Element} element @param {string} role @param {Place} place @param {Content} content */
  addField(element, role, place, content) {
    content.add(this.fieldItem(element, role, place));
    for (const list of role === "combobox" ? listsIn(drawnBox(element)) : []) {
      const style = styleOf(list);
      if (!isHidden(list, style)) this.addChildren(list, style, place, content, "auto");
      content.endText();
    }
  }

  /** @param {import("./drawings.js").Picture[]} pictures @param {Place} place @param {Content} content */
  addPictures(pictures, place, content) {
    for (const { element, name, note } of pictures) {
      const item = { ...this.itemFor(element, "image", place), name };
      mark(item, "SELECTED", hasOnClass(element));
      if (note !== undefined) {
        const { x, y, width, height } = element.getBoundingClientRect();
        const [across, down, wide, high] = [x + width / 2, y + height / 2, width, height].map(Math.round);
        if (wide + high <= 2) continue;
        // A level line has no height of its own.
        item.box = shown({ x: x - 1, y: y - 1, right: x + width + 1, bottom: y + height + 1 }, place.clip);
        item.note = `${note && `${note}, `}${wide}x${high}${window === top ? ` at coord=${across},${down}` : ""}`;
      }
      content.add(item);
    }
  }

  /** @param {Element} element @param {Place} outer @param {Content} content */
  addElement(element, outer, content) {
    const tag = element.localName;
    if (UNDRAWN.has(tag) || outer.depth > MAX_DEPTH || this.count++ > MAX_ELEMENTS) return;
    if (tag === "br") return content.endText();
    if (this.fieldBox?.contains(element) && !element.textContent?.trim()) return;
    const style = styleOf(element);
    const isDrawnElsewhere = tag === "input" && drawnBox(element) !== element;
    if (!isDrawnElsewhere && isHidden(element, style)) return;
    const clip =
      style.position === "fixed"
        ? this.window
        : style.position === "absolute"
          ? outer.positionedClip
          : outer.clip;
    const place = clip === outer.clip ? outer : { ...outer, clip };
    if (!isDrawnElsewhere && style.visibility !== "visible")
      return this.addChildren(element, style, place, content);

    const ownCursor = style.cursor === outer.cursor ? "" : style.cursor;
    const [field, takesClick] = [
      this.dropdowns.get(element) ?? element,
      ownCursor === "pointer" || isClickable(element),
    ];
    const fieldKind = fieldRole(field, takesClick);
    if (fieldKind) return this.addField(field, fieldKind, place, content);
    if (element instanceof SVGElement) return this.addPictures(picturesInDrawing(element), place, content);
    if (isToast(element)) return this.addToast(element, style, place, content);
    if ((ownCursor === "move" || ownCursor === "grab") && element.childElementCount < 2) {
      return this.addPictures(
        [{ element, name: textsIn(element).join(" ") || iconName(element), note: "draggable" }],
        place,
        content,
      );
    }
    let role = markedRole(element);
    if (!role && isBackdrop(element, style) && !element.querySelector("dialog,[role$=dialog]"))
      role = "dialog";
    if (!role && takesClick && tag !== "label") role = clickableRole(element);
    // An old way to draw an icon moves its text far out of its box.
    if (!role && style.overflow === "hidden" && style.all.textIndent.startsWith("-999")) role = "image";
    if (!role && clips(element, style) && isVirtual(element)) role = "scrollarea";
    if (role) this.addWithRole(element, role, style, place, content);
    else this.addWrapper(element, style, place, content);
  }

  /** Adds the content of an element that has no role. @param {Element} element @param {Style} style @param {Place} place @param {Content} content */
  addWrapper(element, style, place, content) {
    const isInline =
      style.display === "contents" || (style.display === "inline" && style.all.marginInline === "0px");
    if (!isInline) content.endText();
    const start = content.items.length;
    this.addChildren(element, style, place, content);
    if (!isInline) content.endText();
    const count = content.items.length - start;
    if (!count && !element.childElementCount && !element.textContent?.trim()) {
      this.addPictures(picturesOf(element), place, content);
    } else if (element.localName === "ul" && element.parentElement?.localName === "li") {
      for (const item of content.items.slice(start)) item.level = (item.level ?? 0) + 1;
    } else if (
      !isInline &&
      count > 1 &&
      count <= MAX_ROW_PARTS &&
      isRowOf(element, content.items.slice(start))
    ) {
      const item = { ...this.itemFor(element, "listitem", place), children: content.items.splice(start) };
      nameByText(item);
      mark(item, "ONE_LINE");
      content.items.push(item);
    }
  }

  /** @param {Element} element @param {Style} style @param {Place} place @param {Content} content */
  addToast(element, style, place, content) {
    const [item, inner] = [this.itemFor(element, "alert", place), new Content()];
    this.addChildren(element, style, place, inner);
    const children = flatten(inner.items).filter((part) => part.role === "button" || part.role === "link");
    const name = toastText(element);
    if (name) content.add({ ...item, name, states: ["TOAST"], children });
  }

  /** @param {Element} element @param {string} role @param {Style} style @param {Place} place @param {Content} content */
  addWithRole(element, role, style, place, content) {
    if (role === "image") {
      const isOrnament = style.all.pointerEvents === "none" && element.clientWidth <= ICON_SIZE;
      return this.addPictures(isOrnament ? [] : [{ element, name: iconName(element) }], place, content);
    }
    const [item, inner, isControl] = [this.itemFor(element, role, place), new Content(), CONTROLS.has(role)];
    // All of a control takes its click, so no part of it is a control by its cursor alone.
    if (role !== "webarea" && role !== "canvas")
      this.addChildren(element, style, place, inner, isControl ? "pointer" : style.cursor);
    inner.endText();
    if (isControl && !markedRole(element) && isRowOfButtons(element, inner.items)) {
      for (const child of element.children) this.addWithRole(child, role, styleOf(child), place, content);
      return;
    }
    Object.assign(item, {
      name: givenName(element),
      children: inner.items,
      unread: inner.unread || undefined,
    });
    const isVirtualGrid =
      role === "table" && !inner.items.some((part) => has(part, "VIRTUAL")) && !!virtualPartOf(element);
    mark(item, "VIRTUAL", isVirtualGrid || (clips(element, style) && isVirtual(element)));
    const items = isControl ? finishControl(element, item) : finishContainer(element, item);
    if (items[0] !== item) content.unread += inner.unread;
    for (const one of items) {
      if (one === item && has(item, "MODAL")) this.modals.push(item);
      else content.add(one);
    }
  }
}

/** Whether a click in the middle of `item` reaches it. @param {Item} item */
function isOnTop({ key, box }) {
  const hit = box && elementAt(box[0] + box[2] / 2, box[1] + box[3] / 2);
  return !!hit && ancestry(hit).includes(elementOf(key));
}

/** Reads the document. @param {Scope} scope */
export function readPage(scope) {
  const root = document.documentElement;
  if (!root) throw new Error("gone");
  const [reader, content] = [new Reader(scope, root), new Content()];
  reader.addChildren(
    root,
    styleOf(root),
    { clip: viewport(), positionedClip: viewport(), cursor: "auto", depth: 0 },
    content,
  );
  content.endText();
  // The lists that a dialog opens lie over it, wherever the page keeps them.
  const above = new Set(reader.modals.length ? content.items.filter(isOnTop) : []);
  const children = [...content.items.filter((item) => !above.has(item)), ...reader.modals, ...above];
  children.push(
    ...takeUnreadToasts().filter((toast) => !flatten(children).some((item) => item.key === toast.key)),
  );
  // A toast comes first, so that a long report that is cut still has it.
  const isPlainToast = (/** @type {Item} */ item) => Number(has(item, "TOAST") && !item.children?.length);
  children.sort((one, other) => isPlainToast(other) - isPlainToast(one));
  renewReusedRows(children);
  if (!scope.whole) keepKeys(children);
  const page = {
    key: String(idOf(root)),
    role: "webarea",
    name: "",
    box: shown(viewport(), viewport()),
    unread: content.unread,
    children,
  };
  mark(page, "VIRTUAL", growing.has(root));
  return { page, isCut: reader.count > MAX_ELEMENTS, fields: reader.fields };
}

/** Reads one item again. @param {string} key @param {Scope} scope @returns {Item} */
export function readItem(key, scope) {
  const { element, drawn, box } = locate(key);
  if (element === document.documentElement) return readPage(scope).page;
  if (!drawn.checkVisibility() && !(element instanceof HTMLOptionElement)) throw new Error("gone");
  const clip = clipAround(drawn);
  if (key.includes(".")) {
    const inner = clip && clips(drawn, styleOf(drawn)) ? overlap(clip, drawn.getBoundingClientRect()) : clip;
    return { key, role: "statictext", name: "", box: shown(box, inner) };
  }
  const [reader, content] = [new Reader(scope, drawn), new Content()];
  const place = {
    clip,
    positionedClip: clip,
    cursor: styleOf(drawn.parentElement ?? drawn).cursor,
    depth: 0,
  };
  if (element instanceof HTMLInputElement && fieldRole(element, false))
    return reader.fieldItem(element, fieldRole(element, false), place);
  reader.addElement(element, place, content);
  const item = [...content.items, ...reader.modals].find((one) => one.key === key);
  if (item) mark(item, "INCOMPLETE", reader.count > MAX_ELEMENTS);
  // A click on a row goes to its title, since the rest may be a gap or a label that takes the click for itself.
  if (item) return item.role === "listitem" && item.titleBox ? { ...item, box: item.titleBox } : item;
  // A shape of a drawing, or a button that only its neighbours tell, is not found by itself.
  const grown = box && { x: box.x - 1, y: box.y - 1, right: box.right + 1, bottom: box.bottom + 1 };
  return { ...reader.itemFor(element, "group", place), box: shown(grown, clip) };
}
