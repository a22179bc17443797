import { addEndpoints, cannotReach, consequence, fix, leaveOut, needsTable, ownFixes } from './phrases';
import { findingAbout, Rule } from './rule';
import { byCause } from '../cluster/paths';

/** A caller needs an AWS service, and has neither a working way out nor an endpoint that it would use. */
export const noEgress: Rule = (assessment) =>
  byCause(
    assessment.paths.filter(({ need, trace }) => need.destination.kind === 'service' && trace.obstacle?.kind === 'no-route'),
  ).map((paths) =>
    findingAbout('no-egress', paths, [
      `${cannotReach(paths, 'these AWS services')}:`,
      ...needsTable(paths),
      consequence(paths),
      fix([...leaveOut(paths, assessment), addEndpoints(assessment), ...ownFixes(paths)]),
    ]),
  );
