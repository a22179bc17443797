import { Finding, RuleId } from './finding';
import { Assessment, Path } from '../cluster/assessment';
import { servicesIn, subnetsIn } from '../cluster/paths';
import { Subnet } from '../network/model';
import { readable } from '../network/unknown-text';

export type Rule = (assessment: Assessment) => Finding[];

const INFO: RuleId[] = ['unverified', 'internal-error'];

export function finding(rule: RuleId, lines: string[], subnets: Subnet[] = [], services: string[] = []): Finding {
  return {
    rule,
    level: INFO.includes(rule) ? 'info' : 'warning',
    message: readable(lines.join('\n')),
    subnets: subnets.map((subnet) => readable(subnet.path ?? subnet.id)),
    services,
  };
}

export const findingAbout = (rule: RuleId, paths: Path[], lines: string[]): Finding =>
  finding(rule, lines, subnetsIn(paths), servicesIn(paths));
