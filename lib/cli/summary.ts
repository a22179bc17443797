import { Report, ReportedFinding } from './assembly';
import { counted } from '../findings/phrases';
import { printable } from '../util/printable';

/** Only a warning that nobody has acknowledged asks for action. */
export const needsAction = (finding: ReportedFinding): boolean => finding.level === 'warning' && !finding.acknowledged;

const allFindings = (report: Report): ReportedFinding[] => [...report.clusters.flatMap((cluster) => cluster.findings), ...report.findings];

export const isClean = (report: Report): boolean => !allFindings(report).some(needsAction);

export const isComplete = ({ clusters, uncheckedClusters }: Report): boolean =>
  uncheckedClusters.length === 0 && clusters.every(({ notChecked }) => notChecked.length === 0);

export const standing = (finding: ReportedFinding): string => (finding.acknowledged ? 'acknowledged' : finding.level);

/** The lines of the message, and then the reason of an acknowledgement. They may hold the user's own text. */
export const linesOf = ({ message, reason }: ReportedFinding): string[] =>
  [...message.split('\n'), ...reason ? [`Acknowledged, with the reason: ${reason}`] : []].map(printable);

export function summary(report: Report): string {
  const count = (kind: string) => allFindings(report).filter((finding) => standing(finding) === kind).length;
  const counts = [counted(report.clusters.length, 'cluster'), counted(count('warning'), 'warning')];
  if (count('acknowledged') > 0) counts.push(`${count('acknowledged')} acknowledged`);
  if (count('info') > 0) counts.push(counted(count('info'), 'note'));
  const checked = counts.join(', ');
  const { length } = report.uncheckedClusters;
  return length > 0 ? `${checked}. Not checked: ${counted(length, 'more cluster')}.` : `${checked}.`;
}

export const vpcLine = ({ vpc, snapshotTakenAt, readAt }: Report['clusters'][number]): string =>
  `VPC: ${vpc}${snapshotTakenAt ? `, from a snapshot of ${snapshotTakenAt}` : ''}${readAt ? `. Read at ${readAt}.` : ''}`;

/** The state that a reader must not miss is in capitals. */
export const stateWord = (state: string): string => (state === 'failing' ? 'FAILING' : state);
