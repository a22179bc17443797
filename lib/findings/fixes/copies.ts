// The fix that does without a host on the internet.
import { allOf } from './audience';
import { Path } from '../../cluster/assessment';
import { runtimeOf } from '../../cluster/callers';
import { Cluster } from '../../cluster/model';
import { destinationName } from '../../cluster/need';
import { hostOf } from '../../cluster/services';
import { fix, Fix } from '../finding';
import { listed } from '../phrases';

export function useCopies(paths: Path[], { contents }: Cluster): Fix {
  const imageHosts = paths.filter(({ caller }) => runtimeOf(caller) === 'pod').map(({ need }) => destinationName(need.destination));
  const edits: string[] = [];
  if (imageHosts.length < paths.length) edits.push('copy each chart to ECR in this region, and install it from there');
  if (imageHosts.length > 0) edits.push('copy each image to ECR in this region');
  for (const { name, images } of contents?.charts ?? []) {
    const settings = images.filter(({ repository }) => imageHosts.includes(hostOf(repository))).map(({ setting }) => setting);
    if (settings.length > 0) edits.push(`set ${listed(settings)} of ${name} to the ${settings.length === 1 ? 'copy' : 'copies'}`);
  }
  return allOf(edits.map((text) => fix(text)));
}
