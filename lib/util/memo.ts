/** Remembers answers, so that each is worked out once. */
export class Memo<Key = string> {
  private readonly answers = new Map<Key, unknown>();

  public get<T>(key: Key, workOut: () => T): T {
    if (!this.answers.has(key)) this.answers.set(key, workOut());
    return this.answers.get(key) as T;
  }
}
