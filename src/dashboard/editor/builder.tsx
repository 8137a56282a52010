import type { VNode } from "preact";
import { Button } from "../ui/button.tsx";
import { Field } from "../ui/field.tsx";
import { Card } from "../ui/layout.tsx";
import { Notice } from "../ui/notice.tsx";
import { Segmented } from "../ui/segmented.tsx";
import { useEditing, VERBATIM } from "./fields.tsx";
import { type Mode, offTheHour, type Plan, UNIT_SECONDS, type Unit, withControls, withCron } from "./plan.ts";
import { ZonePicker } from "./zone-picker.tsx";

const MODES: [Mode, string][] = [
  ["interval", "Interval"],
  ["daily", "Daily"],
  ["weekly", "Weekly"],
  ["monthly", "Monthly"],
  ["once", "Once"],
  ["custom", "Custom"],
];

const WEEK = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

interface ControlProps {
  plan: Plan;
  set(change: Partial<Plan>): void;
}

export function Builder(): VNode {
  const { form, change } = useEditing();
  const { plan } = form;
  const { mode } = plan;
  const controls: ControlProps = { plan, set: (changed) => change({ plan: withControls(plan, changed) }) };
  const calmer = form.jitterSeconds.trim() ? null : offTheHour(plan.cron);
  const move = calmer && <Button onClick={() => change({ plan: withCron(plan, calmer) })}>Move to :07</Button>;
  return (
    <Card title="Schedule">
      <div class="padded stack">
        <Segmented label="Repeats" value={mode} options={MODES} onChange={(chosen) => controls.set({ mode: chosen })} />
        {mode === "weekly" && <Weekdays {...controls} />}
        <div class="field-grid">
          {mode === "interval" && <Interval {...controls} />}
          {mode === "monthly" && <MonthDay {...controls} />}
          {mode !== "interval" && mode !== "custom" && <When {...controls} />}
          <ZonePicker />
        </div>
        {mode !== "once" && <CronField />}
        {move && (
          <Notice tone="neutral" actions={move}>
            <p>Most schedules fire on the hour, so APIs are at their busiest then.</p>
          </Notice>
        )}
      </div>
    </Card>
  );
}

function CronField(): VNode {
  const { form, errors, change } = useEditing();
  const { plan } = form;
  const hint =
    plan.mode === "interval" && !plan.cron
      ? "None is used: this interval is counted from when it is saved, or from its start time."
      : "Minute, hour, day, month, weekday. It and the controls above follow each other.";
  return (
    <Field label="Cron expression" hint={hint} error={errors.cron}>
      {(control) => (
        <input
          {...control}
          {...VERBATIM}
          class="mono"
          value={plan.cron}
          onInput={(event) => change({ plan: withCron(plan, event.currentTarget.value) })}
        />
      )}
    </Field>
  );
}

function Interval({ plan, set }: ControlProps): VNode {
  const { errors } = useEditing();
  const atMinute = (minute: string): string => plan.time.slice(0, 3).padEnd(3, "08:") + minute;
  return (
    <>
      <Field label="Every" error={errors.everySeconds}>
        {(control) => (
          <div class="row">
            <input
              {...control}
              inputMode="decimal"
              value={plan.every}
              onInput={(event) => set({ every: event.currentTarget.value })}
            />
            <select
              aria-label="Unit"
              value={plan.unit}
              onInput={(event) => set({ unit: event.currentTarget.value as Unit })}
            >
              {Object.keys(UNIT_SECONDS).map((unit) => (
                <option key={unit}>{unit}</option>
              ))}
            </select>
          </div>
        )}
      </Field>
      {plan.unit === "hours" && plan.cron && (
        <Field label="Minutes past the hour">
          {(control) => (
            <select
              {...control}
              value={plan.time.slice(3) || "00"}
              onInput={(event) => set({ time: atMinute(event.currentTarget.value) })}
            >
              {Array.from({ length: 60 }, (_, minute) => (
                <option key={minute}>{String(minute).padStart(2, "0")}</option>
              ))}
            </select>
          )}
        </Field>
      )}
    </>
  );
}

function Weekdays({ plan: { weekdays }, set }: ControlProps): VNode {
  return (
    <fieldset class="weekdays" aria-label="Days of the week">
      {WEEK.map((name, index) => {
        const day = (index + 1) % 7;
        const isOn = weekdays.includes(day);
        const toggle = (): void =>
          set({ weekdays: isOn ? weekdays.filter((other) => other !== day) : [...weekdays, day] });
        return (
          <label key={name}>
            <input type="checkbox" aria-label={name} checked={isOn} onChange={toggle} />
            {name.slice(0, 3)}
          </label>
        );
      })}
    </fieldset>
  );
}

function MonthDay({ plan: { monthDay }, set }: ControlProps): VNode {
  const hint = Number(monthDay) > 28 && "Months without this day are left out. The last day never is.";
  return (
    <Field label="Day of the month" hint={hint}>
      {(control) => (
        <select {...control} value={monthDay} onInput={(event) => set({ monthDay: event.currentTarget.value })}>
          {Array.from({ length: 31 }, (_, index) => (
            <option key={index}>{index + 1}</option>
          ))}
          <option value="L">The last day</option>
        </select>
      )}
    </Field>
  );
}

/** The time of day or, for a single tick, its date and time. */
function When({ plan, set }: ControlProps): VNode {
  const [key, label, type] =
    plan.mode === "once" ? (["at", "Date and time", "datetime-local"] as const) : (["time", "Time", "time"] as const);
  return (
    <Field key={key} label={label} error={useEditing().errors[key]}>
      {(control) => (
        <input
          {...control}
          type={type}
          value={plan[key]}
          onInput={(event) => set({ [key]: event.currentTarget.value })}
        />
      )}
    </Field>
  );
}
