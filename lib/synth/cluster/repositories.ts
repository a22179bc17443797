import { Repository } from '../../cluster/model';
import { hostOf } from '../../cluster/services';
import { withAccounts } from '../template/attributes';
import { Resource } from '../template/model';

/** Reads the URL of a chart or the name of an image, as `user` gives it. */
export function repositoryAt(given: string, user: Resource): Repository {
  const repository = withAccounts(given, user.template.app);
  return hostOf(repository) === hostOf(given) ? { repository } : { repository, repairsOnlyBlocked: true };
}
