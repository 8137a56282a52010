/** Returns the value kept for a key, making it first if need be. */
export type Cache<Value> = (key: string | number, make: () => Value) => Value;

/** A cache that starts afresh when it is full. Its values must follow from their keys alone. */
export function boundedCache<Value extends NonNullable<unknown>>(capacity: number): Cache<Value> {
  const values = new Map<string | number, Value>();
  return (key, make) => {
    let value = values.get(key);
    if (value === undefined) {
      value = make();
      if (values.size >= capacity) values.clear();
      values.set(key, value);
    }
    return value;
  };
}
