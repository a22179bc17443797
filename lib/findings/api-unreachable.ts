import { cannotReach, consequence, fix, needsTable, ownFixes } from './phrases';
import { findingAbout, Rule } from './rule';
import { byCause } from '../cluster/paths';

/** The cluster's endpoint access settings shut a caller out of the Kubernetes API. */
export const apiUnreachable: Rule = (assessment) =>
  byCause(
    assessment.paths.filter(
      ({ need, trace }) => need.destination.kind === 'api' && trace.verdict === 'blocked' && trace.obstacle?.kind !== 'filter',
    ),
  ).map((paths) =>
    findingAbout('api-unreachable', paths, [
      `${cannotReach(paths, 'the Kubernetes API, whose private access is off')}:`,
      ...needsTable(paths),
      consequence(paths),
      fix(['turn private access on with endpointAccess: EndpointAccess.PUBLIC_AND_PRIVATE', ...ownFixes(paths)]),
    ]),
  );
