// What lets a role into a cluster as that of nodes or of Fargate pods: https://docs.aws.amazon.com/eks/latest/userguide/creating-access-entries.html
import { RoleMapping } from './aws-auth';
import { isSameRole, withoutPath } from './roles';

/** What a role needs in order to be let in. */
export interface Admission {
  /** The type of entry to create. */
  readonly type: string;
  /** The types that are known not to do. */
  readonly unfit: RegExp;
  /** Absent for Auto Mode, which aws-auth cannot admit. */
  readonly mapping?: Omit<RoleMapping, 'roleArn'>;
  /** The access policy that the entry needs, where its type does not bring the permissions. */
  readonly policy?: string;
}

const NODE_GROUPS = ['system:bootstrappers', 'system:nodes'];
const NODE_NAME = 'system:node:{{EC2PrivateDNSName}}';
const NOT_FOR_EC2 = /^(STANDARD|FARGATE_LINUX|HYBRID_LINUX)$/;

export const ADMISSIONS = {
  linux: { type: 'EC2_LINUX', unfit: NOT_FOR_EC2, mapping: { username: NODE_NAME, groups: NODE_GROUPS } },
  windows: { type: 'EC2_WINDOWS', unfit: NOT_FOR_EC2, mapping: { username: NODE_NAME, groups: [...NODE_GROUPS, 'eks:kube-proxy-windows'] } },
  autoMode: { type: 'EC2', unfit: /^(?!EC2$)/, policy: 'AmazonEKSAutoNodePolicy' },
  fargate: {
    type: 'FARGATE_LINUX', unfit: /^(?!FARGATE_LINUX$)/, mapping: { username: 'system:node:{{SessionName}}', groups: [...NODE_GROUPS, 'system:node-proxier'] },
  },
} satisfies Record<string, Admission>;

export type MappingFault = 'missing' | 'invalid' | 'mapped again' | 'not as a node' | 'with a path' | 'instance profile' | 'not mapped';

export const isOfANode = ({ groups, username }: RoleMapping): boolean =>
  groups.includes('system:nodes') && username.startsWith('system:node:');

/** The result is absent if aws-auth admits the role. */
export function faultOfMapping(roleArn: string, awsAuth: RoleMapping[] | 'invalid' | 'missing'): MappingFault | undefined {
  if (typeof awsAuth === 'string') return awsAuth;
  const fitting = awsAuth.filter((mapping) => mapping.roleArn.toLowerCase() === withoutPath(roleArn).toLowerCase());
  const areOfANode = fitting.map(isOfANode);
  if (areOfANode.at(-1)) return undefined;
  if (areOfANode.includes(true)) return 'mapped again';
  if (fitting.length > 0) return 'not as a node';
  if (awsAuth.some((mapping) => isSameRole(mapping.roleArn, roleArn))) return 'with a path';
  return awsAuth.some((mapping) => mapping.roleArn.includes(':instance-profile/')) ? 'instance profile' : 'not mapped';
}
