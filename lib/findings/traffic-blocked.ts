import { cannotReach, consequence, fix, needsTable, ownFixes } from './phrases';
import { findingAbout, Rule } from './rule';
import { byCause } from '../cluster/paths';

/** A path exists, and a security group, network ACL or endpoint policy drops the traffic. */
export const trafficBlocked: Rule = (assessment) =>
  byCause(assessment.paths.filter(({ trace }) => trace.obstacle?.kind === 'filter')).map((paths) =>
    findingAbout('traffic-blocked', paths, [
      `${cannotReach(paths, 'the following')}:`,
      ...needsTable(paths),
      ...(paths.every(({ trace }) => trace.hops[0]?.kind === 'endpoint')
        ? ['These calls go to a VPC endpoint, even where a NAT gateway would work.']
        : []),
      consequence(paths),
      fix([ownFixes(paths).join(', and ')]),
    ]),
  );
