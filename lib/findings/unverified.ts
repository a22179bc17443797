import { Finding } from './finding';
import { subnetsPhrase } from './phrases';
import { finding } from './rule';
import { Assessment } from '../cluster/assessment';
import { byCause, servicesIn, subnetsIn } from '../cluster/paths';
import { Subnet } from '../network/model';
import { latestBy } from '../util/collections';

const MOST_CAUSES = 5;

/** Something else that was not verified, in whole sentences. */
export interface Note {
  readonly text: string;
  readonly subnets?: Subnet[];
}

/** The path leaves what we can see. `notes` say what else was not verified. At most one finding per cluster. */
export function unverified(assessment: Assessment, notes: Note[]): Finding[] {
  const paths = assessment.paths.filter(({ trace }) => trace.obstacle?.kind === 'unseen');
  if (paths.length === 0 && notes.length === 0) return [];
  const causes = byCause(paths).map((own) => `  from ${subnetsPhrase(subnetsIn(own))}: ${own[0].trace.obstacle?.reason}`);
  const subnets = latestBy([...subnetsIn(paths), ...notes.flatMap((note) => note.subnets ?? [])], ({ id }) => id);
  return [
    finding('unverified', [
      ...notes.map(({ text }) => text),
      ...(causes.length > 0 ? ['Some paths that the cluster needs could not be followed to the end. They may well work.'] : []),
      ...causes.slice(0, MOST_CAUSES),
      ...(causes.length > MOST_CAUSES ? ['  and more: run npx cdk-eks-preflight report'] : []),
    ], subnets, servicesIn(paths)),
  ];
}
