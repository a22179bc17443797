import { replaceSymbols, symbol } from '../../network/unknown-text';

export interface Meaning<Resource> {
  /** The key says what the value is made of. Two values with equal keys and equal conditions are equal. */
  readonly key: string;
  /** Present if an undecided condition chooses the value from those in the key. */
  readonly condition?: string;
  /** The name that messages use for the value. */
  readonly label: string;
  /** Present if the value is the ID or an attribute of a resource in the app. */
  readonly resource?: Resource;
}

/** The values that only a deployment will know. */
export class Symbols<Resource> {
  private readonly byKey = new Map<string, string>();
  private readonly meanings = new Map<string, Meaning<Resource>>();

  public for(meaning: Meaning<Resource>): string {
    const key = meaning.key + (meaning.condition ?? '');
    let name = this.byKey.get(key);
    if (name === undefined) {
      name = symbol(this.byKey.size + 1);
      this.byKey.set(key, name);
      this.meanings.set(name, meaning);
    }
    return name;
  }

  public meaningOf(name: string | undefined): Meaning<Resource> | undefined {
    return name === undefined ? undefined : this.meanings.get(name);
  }

  /** Gives the same result for two texts that differ only in which conditions choose between the same values. */
  public ignoringConditions(value: string): string {
    return replaceSymbols(value, (name) => `(${this.ignoringConditions(this.meanings.get(name)?.key ?? '')})`);
  }

  /** The text with each symbol put into words. */
  public label(value: string): string {
    return replaceSymbols(value, (name) => this.meanings.get(name)?.label ?? name);
  }
}
