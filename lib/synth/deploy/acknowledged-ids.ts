import { SubnetTokens } from './step-input';
import { isAbout, parseNarrowId } from '../../cluster/acknowledgements';
import { Assessment } from '../../cluster/assessment';
import { destinationName } from '../../cluster/need';
import { isRuleOfApps } from '../../findings/catalogue';
import { Topology } from '../../network/topology';
import { unique } from '../../util/collections';
import { isListToken } from '../given-subnets';

/**
 * What the app acknowledges, as a step is told it. A subnet is named by its ID, because its construct path may change. An ID that is
 * about nothing which this step checks is left out.
 */
export function acknowledgedForStep(ids: string[], { network, paths }: Assessment, tokens: SubnetTokens): string[] {
  if (ids.length === 0) return [];
  const vpc = Topology.of(network);
  const subnets = [...tokens].flatMap(([id, token]) => (id === undefined || isListToken(token) ? [] : [{ subnet: vpc.subnet(id), token }]));
  const destinations = unique(paths.map(({ need }) => destinationName(need.destination)));

  function partsFor(part: string): string[] {
    const ofSubnets = subnets.filter(({ subnet }) => isAbout(part, { subnet })).map(({ token }) => token);
    // Synth may not know the physical ID of a subnet, and yet the step will.
    const [physicalId] = /^subnet-[\da-f]+\b/.exec(part) ?? [];
    const literal = physicalId ?? (destinations.includes(part) ? part : undefined);
    return [...ofSubnets, ...literal ? [literal] : []];
  }
  return unique(ids.flatMap((id) => {
    const { rule, part } = parseNarrowId(id) ?? { rule: id };
    if (!isRuleOfApps(rule)) return [];
    return part === undefined ? [rule] : partsFor(part).map((resolved) => `${rule}[${resolved}]`);
  }));
}
