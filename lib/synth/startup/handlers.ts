// A cluster of aws-eks that is imported with no kubectl provider gets a new handler, which the cluster's own role has never heard of.
import { arnOf, mayBeSameRole, mayTrust, withRolesSpelled } from './iam';
import { named } from './named';
import { UntrustedHandler } from '../../cluster/startup';
import { STOCK_KUBECTL_ROLE } from '../cdk-internals';
import { clusterConstructOf, kubectlUsers, providerOf } from '../cluster/functions';
import { ClusterSite } from '../cluster/sites';

/** A policy that trusts an account leaves the decision to the handler's own policy, which CDK writes. */
const isAccount = (principal: string) => /:root$|^\d+$/.test(principal);

export function readUntrustedHandlers(site: ClusterSite): UntrustedHandler[] {
  const { app } = site.template;
  return kubectlUsers(site).flatMap((users) => {
    const { handler } = providerOf(users[0]);
    const isClustersOwn = handler && site.resource && clusterConstructOf(handler.construct, users[0].construct) === site.anchor;
    if (!handler || isClustersOwn) return [];
    const [role, ownRole] = [users[0].get(STOCK_KUBECTL_ROLE), handler.get('Role')].map((arn) => app.resource(arn, 'AWS::IAM::Role'));
    if (!role || !ownRole) return [];
    const isTrusted = mayTrust(role, 'AWS', (principal) => isAccount(principal) || mayBeSameRole(withRolesSpelled(principal, app), arnOf(ownRole)));
    return isTrusted ? [] : [{ role: named(role), users: users.map(named) }];
  });
}
