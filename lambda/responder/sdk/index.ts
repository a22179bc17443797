import { describeResourceStatus } from './cloudformation';
import { invoke } from './lambda';
import { Aws } from '../aws';

/** The EC2 and EKS clients are bundled apart and loaded on first use. Most events need neither, and they would double a cold start. */
export const SDK: Aws = {
  invoke,
  describeResourceStatus,
  describeVpc: async (...args) => (await import('./ec2.js')).describeLiveVpc(...args),
  describeCertificateAuthority: async (...args) => (await import('./eks.js')).describeCertificateAuthority(...args),
};
