import { profileSymptom, Symptom, SymptomRule } from './symptom';
import { fix } from '../../findings/finding';
import { LiveCluster, FargateProfile } from '../model';
import { reportsOf, sentence } from '../phrases';

export const profileSymptoms: SymptomRule = {
  id: 'unhealthy',
  check: (cluster) => (cluster.profiles ?? []).flatMap((profile) => ofProfile(profile, cluster)),
};

function ofProfile(profile: FargateProfile, cluster: LiveCluster): Symptom[] {
  const { id, name, status, issues } = profile;
  const common = { kind: 'symptom' as const, id: profileSymptom(profile), about: [profile] };
  if (status !== 'CREATE_FAILED' && issues.length === 0) {
    return status === 'CREATING' ? [{ ...common, seen: [], outlook: { remark: `${name} is still being created.`, isStarting: true } }] : [];
  }
  const describe = ['aws', 'eks', 'describe-fargate-profile', '--cluster-name', cluster.name, '--fargate-profile-name', id];
  const seen = [`${name} is ${status}`, ...reportsOf(name, issues)].map(sentence);
  return [{ ...common, seen, outlook: { next: fix('read the description of the profile, and then create it again', describe) } }];
}
