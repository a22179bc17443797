import { profileSymptom, Symptom, SymptomRule } from './symptom';
import { fix } from '../../findings/finding';
import { counted } from '../../findings/phrases';
import { podsStuckIn } from '../coredns';
import { LiveCluster, FargateProfile } from '../model';
import { quoted, reportsOf, sentence } from '../phrases';

export const profileSymptoms: SymptomRule = {
  id: 'unhealthy',
  check: (cluster) => (cluster.profiles ?? []).flatMap((profile) => ofProfile(profile, cluster)),
};

function ofProfile(profile: FargateProfile, cluster: LiveCluster): Symptom[] {
  const { id, name, status, issues } = profile;
  const common = { kind: 'symptom' as const, id: profileSymptom(profile), about: [profile], conditions: ['nodes' as const] };
  const stuck = podsStuckIn(profile, cluster);
  if (stuck.length > 0 && status === 'ACTIVE' && issues.length === 0) {
    const [{ account, namespace, name: podName }] = stuck;
    const seen = [`${name} does not start ${counted(stuck.length, 'pod')}.`, sentence(quoted(account))];
    return [{ ...common, seen, outlook: { next: fix('read the events of one pod', ['kubectl', '-n', namespace, 'describe', 'pod', podName]) } }];
  }
  if (status !== 'CREATE_FAILED' && issues.length === 0) {
    return status === 'CREATING' ? [{ ...common, seen: [], outlook: { remark: `${name} is still being created.`, isStarting: true } }] : [];
  }
  const describe = ['aws', 'eks', 'describe-fargate-profile', '--cluster-name', cluster.name, '--fargate-profile-name', id];
  const seen = [`${name} is ${status}`, ...reportsOf(name, issues)].map(sentence);
  return [{ ...common, seen, outlook: { next: fix('read the description of the profile, and then create it again', describe) } }];
}
