import { describeResourceStatus } from './cloudformation';
import { invoke } from './lambda';
import { signTokenAs } from './sts';
import { Aws } from '../aws';

/** The clients of EC2, EKS and Route 53 are bundled apart and loaded on first use. Most events need none, and they would double a cold start. */
export const SDK: Aws = {
  invoke,
  describeResourceStatus,
  signTokenAs,
  describeVpc: async (...args) => (await import('./ec2.js')).describeLiveVpc(...args),
  describeDns: async (...args) => (await import('./route53.js')).describeLiveDns(...args),
  describeCluster: async (...args) => (await import('./eks.js')).describeCluster(...args),
};
