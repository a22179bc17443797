import { cannotReach, consequence, fix, leaveOut, needsTable, ownFixes } from './phrases';
import { findingAbout, Rule } from './rule';
import { Path } from '../cluster/assessment';
import { destinationName } from '../cluster/need';
import { byCause } from '../cluster/paths';

/** A chart or image comes from a host that no endpoint serves, and there is no way out. */
export const needsInternet: Rule = (assessment) =>
  byCause(
    assessment.paths.filter(({ need, trace }) => need.destination.kind === 'internet' && trace.obstacle?.kind === 'no-route'),
  ).map((paths) =>
    findingAbout('needs-internet', paths, [
      `${cannotReach(paths, 'these hosts, which no VPC endpoint serves')}:`,
      ...needsTable(paths),
      consequence(paths),
      fix([...leaveOut(paths, assessment), 'install from a copy in ECR in this region or from a chartAsset', ...ownFixes(paths)]),
      ...(paths.some(isAlbChart)
        ? ['AlbController always fetches its chart from the internet, so install that copy with addHelmChart().']
        : []),
    ]),
  );

const isAlbChart = ({ need }: Path) =>
  destinationName(need.destination) === 'aws.github.io' && need.purpose?.includes('aws-load-balancer-controller');
