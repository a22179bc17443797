// The words about acknowledgements of one subnet or one service.
import { acknowledgementId, CATALOGUE, isRuleOfApps } from './catalogue';
import { isAbout, NarrowId, FindingPart } from '../cluster/acknowledgements';
import { readable } from '../network/unknown-text';
import { printable } from '../util/printable';

/** What a finding is about, in the form that goes in the brackets. */
export interface NarrowParts {
  readonly subnets: string[];
  readonly services: string[];
  readonly callees?: string[];
}

/** A failure must fit in CloudFormation's answer. CDK may refuse an ID that has a second `::`, or a bracket with no partner. */
const canBeOffered = (part: string) => part.length <= 200 && !/::|[()[\]{}]/.test(part) && readable(printable(part)) === part;

const fullId = ({ rule, part }: NarrowId) => acknowledgementId(`${rule}[${part}]`);

/** A sentence with an example of each kind of narrow ID. The list is empty if the finding has no parts. */
export function offerOfNarrowIds(rule: string, { subnets, services, callees = [] }: NarrowParts): string[] {
  const examples = Object.entries(callees.length > 0 ? { destination: callees[0] } : { subnet: subnets.find(canBeOffered), service: services.at(0) })
    .flatMap(([kind, part]) => (part === undefined ? [] : [`${fullId({ rule, part })} for one ${kind}`]));
  return examples.length > 0 ? [`To accept only a part of this, acknowledge ${examples.join(', or ')}.`] : [];
}

/** Says why the acknowledgement can never apply to these subjects. The result is absent if it can. */
export function whyUnmatched(id: NarrowId, subjects: FindingPart[]): string | undefined {
  const hasNoEffect = (why: string) => `The acknowledgement ${printable(fullId(id))} has no effect, because ${why}.`;
  if (!isRuleOfApps(id.rule)) return hasNoEffect(`there is no finding ${printable(id.rule)}`);
  const { parts } = CATALOGUE[id.rule];
  if (!parts) return hasNoEffect(`${id.rule} can only be acknowledged as a whole`);
  if (parts === 'subnets') return subjects.some(({ subnet }) => isAbout(id.part, { subnet })) ? undefined : hasNoEffect('it matches no subnet of the cluster');
  return subjects.some((subject) => isAbout(id.part, subject)) ? undefined : hasNoEffect('it matches no subnet or service of the cluster');
}
