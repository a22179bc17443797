import { Path } from './assessment';
import { Subnet } from '../network/model';
import { groupBy, unique } from '../util/collections';

export const subnetsIn = (paths: Pick<Path, 'subnet'>[]): Subnet[] => groupBy(paths, (path) => path.subnet.id).map(([path]) => path.subnet);

export const servicesIn = (paths: Path[]): string[] =>
  unique(paths.flatMap(({ need: { destination } }) => (destination.kind === 'service' ? [destination.service] : []))).sort();
