import type { VNode } from "preact";
import { useEffect, useId, useMemo, useState } from "preact/hooks";
import { Field } from "../ui/field.tsx";
import { isZone, localZone, searchZones, zoneChoices } from "../words/zones.ts";
import { useEditing, VERBATIM } from "./fields.tsx";

/** A combobox. A name that is not on its list can still be typed, since the server may know more zones. */
export function ZonePicker(): VNode {
  const { form, errors, change } = useEditing();
  const listId = useId();
  const [isOpen, setOpen] = useState(false);
  const [query, setQuery] = useState<string | null>(null);
  const [position, setPosition] = useState(-1);
  const choices = useMemo(() => (isOpen ? zoneChoices(Date.now()) : []), [isOpen]);
  const matches = searchZones(choices, query ?? "");
  const active = matches[position]?.zone;
  useEffect(() => document.getElementById(`${listId}${active}`)?.scrollIntoView({ block: "nearest" }), [active]);

  function close(zone?: string): void {
    if (zone) change({ timezone: zone });
    setOpen(false);
    setQuery(null);
    setPosition(-1);
  }

  function search(text: string): void {
    setQuery(text);
    // "EST" is also a part of "Europe/Bucharest", so text that names a zone by itself picks nothing else.
    setPosition(text.trim() && !isZone(text.trim()) ? 0 : -1);
    setOpen(true);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      setOpen(true);
      setPosition(Math.max(0, Math.min(position + step, matches.length - 1)));
    } else if (isOpen && event.key === "Enter") close(active ?? query?.trim());
    else if (isOpen && event.key === "Escape") close();
    else return;
    event.preventDefault();
  }

  const hint = form.timezone !== localZone() && (
    <button type="button" class="link" onClick={() => close(localZone())}>
      Use mine, {localZone()}
    </button>
  );

  return (
    <Field label="Time zone" hint={hint} error={errors.timezone}>
      {(control) => (
        <div class="combobox">
          <input
            {...control}
            {...VERBATIM}
            type="text"
            role="combobox"
            aria-autocomplete="list"
            aria-expanded={matches.length > 0}
            aria-controls={listId}
            aria-activedescendant={active && `${listId}${active}`}
            placeholder="Search by city"
            value={query ?? form.timezone}
            onFocus={(event) => event.currentTarget.select()}
            onClick={() => setOpen(true)}
            onInput={(event) => search(event.currentTarget.value)}
            onKeyDown={onKeyDown}
            onBlur={() => close(active ?? query?.trim())}
          />
          <div
            id={listId}
            role="listbox"
            aria-label="Time zones"
            tabIndex={-1}
            hidden={matches.length === 0}
            onMouseDown={(event) => event.preventDefault()}
          >
            {matches.map(({ zone, offset }) => (
              // biome-ignore lint/a11y/useKeyWithClickEvents: the input takes the keys
              <div
                key={zone}
                id={`${listId}${zone}`}
                role="option"
                tabIndex={-1}
                aria-selected={zone === active}
                onClick={() => close(zone)}
              >
                <span class="truncate">{zone.replaceAll("_", " ")}</span>
                <span class="muted small">{offset}</span>
              </div>
            ))}
          </div>
        </div>
      )}
    </Field>
  );
}
