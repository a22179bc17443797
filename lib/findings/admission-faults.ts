// Says why a cluster does not admit a role. Each text is a clause, in which "it" is the role.
import { Admission, MappingFault } from '../cluster/admission';

export const MAPPING_FAULTS: Record<MappingFault, string> = {
  'missing': 'the cluster has no aws-auth ConfigMap',
  'invalid': 'the mapRoles of aws-auth is not a valid YAML list',
  'mapped again': 'aws-auth maps it more than once, and the last mapping, which is the one that counts, is not that of a node',
  'not as a node': 'its mapping in aws-auth lacks the group system:nodes, or a node\'s user name',
  'with a path': 'aws-auth names it with its path, which matches no caller',
  'instance profile': 'aws-auth does not map it, but maps an instance profile, which matches no caller',
  'not mapped': 'aws-auth does not map it',
};

export const wrongEntryType = (type: string, admission: Admission): string => `its access entry has the type ${type}, and must have ${admission.type}`;

export const noEntry = ({ type }: Admission): string => `it has no access entry of the type ${type}, and nothing else can admit it to this cluster`;
