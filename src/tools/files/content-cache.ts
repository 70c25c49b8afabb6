/**
 * What was made from a file's bytes, so that reading its next page does not make it again.
 * It goes by the bytes, since a changed file can keep its size and date. The least recently used entries go first.
 */
export class ContentCache<Value> {
  private readonly entries = new Map<string, { hash: number | bigint; value: Value; size: number }>();
  private bytes = 0;

  constructor(private readonly maxBytes: number) {}

  async get(name: string, bytes: Uint8Array, make: () => Promise<{ value: Value; size: number }>): Promise<Value> {
    const hash = Bun.hash(bytes);
    const known = this.entries.get(name);
    const entry = known?.hash === hash ? known : { hash, ...(await make()) };
    this.drop(name);
    if (entry.size > this.maxBytes) return entry.value;
    this.entries.set(name, entry);
    this.bytes += entry.size;
    for (const oldest of this.entries.keys()) if (this.bytes > this.maxBytes) this.drop(oldest);
    return entry.value;
  }

  private drop(name: string): void {
    this.bytes -= this.entries.get(name)?.size ?? 0;
    this.entries.delete(name);
  }
}
