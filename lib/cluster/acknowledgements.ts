// What the app has accepted: a whole rule, as in `no-egress`, or a rule for one subnet or service, as in `no-egress[sts]`.
import { Destination, destinationName } from './need';
import { Subnet } from '../network/model';

/** The names by which a user may know a subnet. */
export type SubnetNames = Pick<Subnet, 'id' | 'name' | 'path'>;

/** What one part of a finding is about. */
export interface FindingPart {
  readonly subnet?: SubnetNames;
  readonly destination?: Destination;
  /** The ID of what a path inside the cluster leads to. */
  readonly callee?: string;
}

export interface NarrowId {
  readonly rule: string;
  /** The text in the brackets. */
  readonly part: string;
}

export function parseNarrowId(id: string): NarrowId | undefined {
  const [, rule, part] = /^([^[]*)\[(.*)\]$/s.exec(id) ?? [];
  return rule === undefined ? undefined : { rule, part };
}

/** A warning prints a subnet of a snapshot with its Name tag, as in `subnet-0a1 (app-a)`. The tag may change, so only the ID counts. */
const withoutTag = (name: string) => name.replace(/^(subnet-[\da-f]+)[ -]\(.*\)$/s, '$1');

/** Newer releases of CDK record an acknowledgement with a hyphen for each space, so names are compared in that form. */
const hyphenated = (name: string) => name.replace(/ /g, '-');

export function isAbout(part: string, { subnet, destination, callee }: FindingPart): boolean {
  const wanted = hyphenated(withoutTag(part));
  const names = [subnet?.id, subnet?.name, subnet?.path, destination && destinationName(destination), callee];
  return names.some((name) => name && hyphenated(name) === wanted);
}

export class Acknowledgements {
  private readonly narrow: NarrowId[];

  /**
   * @param ids The IDs, without the prefix `eks-preflight::`.
   * @param appNames What the app calls the subnets that EC2 knows only by their IDs.
   */
  constructor(private readonly ids: string[] = [], private readonly appNames: SubnetNames[] = []) {
    this.narrow = ids.flatMap((id) => parseNarrowId(id) ?? []);
  }

  /** Whether the rule is acknowledged as a whole, or for the subject's subnet or destination. */
  public accepts(rule: string, subject: FindingPart = {}): boolean {
    return this.ids.includes(rule) || this.acceptsNarrowly(rule, subject);
  }

  public acceptsNarrowly(rule: string, { subnet, destination, callee }: FindingPart): boolean {
    return this.narrow.some((id) => id.rule === rule && isAbout(id.part, { subnet: subnet && this.namesOf(subnet), destination, callee }));
  }

  /** What to put in the brackets for the subnet. A rollback may delete a subnet of the app, so its path is better than its ID. */
  public partFor(subnet: SubnetNames): string {
    return withoutTag(this.namesOf(subnet).name);
  }

  private namesOf(subnet: SubnetNames): SubnetNames {
    return this.appNames.find(({ id }) => id === subnet.id) ?? subnet;
  }
}
