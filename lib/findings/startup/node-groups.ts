// What the rules on nodes say of their groups.
import { Named } from '../../network/model';
import { namesOf } from '../phrases';

export const groupsOf = (items: { readonly group: Named }[]): string => namesOf(items.map(({ group }) => group));

/** CloudFormation waits for the nodes of a managed group, and not for those of an Auto Scaling group. */
export const ifNodesFail = (groups: { readonly isManaged: boolean }[]): string => (groups.some(({ isManaged }) => isManaged)
  ? 'The deployment would fail to create the node group, and roll back.'
  : 'The deployment may succeed, but no pod could run on these instances.');
