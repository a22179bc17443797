// Decides where each finding of a cluster is shown, whether the app has accepted it, and what it says last.
import { IConstruct } from 'constructs';
import { acknowledgedWithReasons, acknowledges } from './acknowledged';
import { ClusterSite, membersOf } from './cluster/sites';
import { Acknowledgements, isAbout, parseNarrowId } from '../cluster/acknowledgements';
import { CATALOGUE } from '../findings/catalogue';
import { Finding } from '../findings/finding';
import { insideSubjectOf } from '../findings/inside-paths';
import { offerOfNarrowIds } from '../findings/narrow-ids';
import { subjectOf } from '../findings/path-rule';
import { unique } from '../util/collections';

export interface PlacedFinding {
  /** It ends with the lines on acknowledging it. */
  readonly finding: Finding;
  /** The resource on which a warning goes. */
  readonly carrier: IConstruct;
  readonly acknowledged: boolean;
  /** The reasons that the app gives for its acknowledgements. */
  readonly reason?: string;
}

/** @param ofSnapshot The last line of a finding that rests on the VPC, if a snapshot stood in for that. */
export function place(finding: Finding, site: ClusterSite, acknowledgements: Acknowledgements, ofSnapshot?: string): PlacedFinding {
  const { rule, resourceIds = [], postscript = [] } = finding;
  const { anchor, template: { app } } = site;
  const atFault = resourceIds.flatMap((id) => app.resource(id)?.construct ?? []);
  const candidates = atFault.length > 0 ? atFault : [(site.resource ?? site.members[0]).construct];
  // CDK would hide the warning on a resource that acknowledges it, and the other resources may not.
  const carrier = candidates.find((candidate) => !acknowledges(candidate, rule));
  const acknowledged = Boolean(finding.isAcknowledged) || acknowledgements.accepts(rule) || !carrier;

  const lines = [...postscript];
  if (!acknowledged) {
    if (CATALOGUE[rule].level === 'warning' && !carrier.node.scopes.includes(anchor)) lines.unshift(`This is about the cluster ${anchor.node.path}.`);
    lines.push(...howToAcknowledge(finding, site, acknowledgements));
  }
  if (ofSnapshot && CATALOGUE[rule].readsVpc) lines.push(ofSnapshot);
  return {
    finding: { ...finding, postscript: lines },
    carrier: carrier ?? anchor,
    acknowledged,
    reason: acknowledged ? reasonFor(finding, [anchor, ...candidates]) : undefined,
  };
}

/** One line, or none if there is nothing to say beyond the ID that CDK prints. */
function howToAcknowledge(finding: Finding, site: ClusterSite, acknowledgements: Acknowledgements): string[] {
  const { rule, subnets = [], services = [], callees, isEnforced } = finding;
  const { level, parts } = CATALOGUE[rule];
  const sentences: string[] = [];
  if (isEnforced && membersOf(site, 'ours').some((step) => step.get('Mode') === 'ENFORCE')) {
    sentences.push('Unless you fix or acknowledge this, the checks at deploy may stop the first deployment.');
  }
  if (level === 'warning' && parts) {
    sentences.push(...offerOfNarrowIds(rule, { subnets: subnets.map((subnet) => acknowledgements.partFor(subnet)), services, callees }));
  }
  return sentences.length > 0 ? [sentences.join(' ')] : [];
}

function reasonFor({ rule, subnets = [], paths = [], insidePaths = [] }: Finding, constructs: IConstruct[]): string | undefined {
  const subjects = [...subnets.map((subnet) => ({ subnet })), ...paths.map(subjectOf), ...insidePaths.map(insideSubjectOf)];
  const applies = (id: string) => {
    const narrow = parseNarrowId(id);
    return narrow ? narrow.rule === rule && subjects.some((subject) => isAbout(narrow.part, subject)) : id === rule;
  };
  const reasons = constructs.flatMap((construct) => [...acknowledgedWithReasons(construct)])
    .flatMap(([id, reason]) => (reason && applies(id) ? [reason] : []));
  return unique(reasons).join('; ') || undefined;
}
