// CloudFormation deletes what an update removes only in its clean-up, after our steps have run. So EC2 and the probe still see the old
// network, and only the app can tell what will be left of it.
import { Check } from './check-input';
import { appAgrees } from './proof';
import { Path } from '../../lib/cluster/assessment';
import { destinationName } from '../../lib/cluster/need';
import { servicesIn, subnetsIn } from '../../lib/cluster/paths';
import { rulesAbout, rulesExcusing } from '../../lib/findings';
import { Finding, fix } from '../../lib/findings/finding';
import { subjectOf } from '../../lib/findings/path-rule';
import { listed, subnetsPhrase } from '../../lib/findings/phrases';
import { AppView } from '../../lib/formats/steps/app-view';
import { unique } from '../../lib/util/collections';

function removesSomething({ view, previousView }: Check): boolean {
  if (!previousView) return false;
  const parts = Object.keys(previousView.makes) as (keyof AppView['makes'])[];
  return parts.some((part) => (view.makes[part] ?? 0) < (previousView.makes[part] ?? 0))
    || previousView.endpointServices.some((service) => !view.endpointServices.includes(service));
}

export const removalCaveats = (check: Check): string[] => (removesSomething(check)
  ? ['Not checked: the network without the parts that this update removes. CloudFormation may delete them only after this check.']
  : []);

/** The paths that still work, and that the app blocks from this update on. */
export function findingsAfterCleanUp(paths: Path[], check: Check): Finding[] {
  const { view, previousView, acknowledgements } = check;
  if (!previousView || !removesSomething(check)) return [];
  const lost = paths.filter(({ need, subnet, trace }) =>
    need.certain && trace.verdict !== 'blocked' && appAgrees(view, subnet.id, need) && !appAgrees(previousView, subnet.id, need));
  if (lost.length === 0) return [];
  const destinations = listed(unique(lost.map(({ need }) => destinationName(need.destination))).sort());
  return [{
    rule: rulesAbout(lost[0].need.destination.kind)[0],
    key: 'removed',
    headline: `This update removes the path to ${destinations} from ${subnetsPhrase(subnetsIn(lost))}.`,
    fixes: [fix('put it back, or follow the warning of cdk synth')],
    isAcknowledged: lost.every((path) => rulesExcusing(path.need.destination.kind).some((rule) => acknowledgements.accepts(rule, subjectOf(path)))),
    subnets: subnetsIn(lost),
    services: servicesIn(lost),
  }];
}
