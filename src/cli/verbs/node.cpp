#include "cli/command.h"
#include "cli/connection_flags.h"
#include "cli/judging_flags.h"
#include "node/agent.h"

namespace truestatus::cli {
namespace {

constexpr std::string_view kDefaultNodeSocket = "unix:/run/truestatus/node.sock";

struct NodeFlags {
  node::AgentOptions agent;
  std::vector<std::string> listen;
  serve::TlsOptions tls;
  bool self_signed = false;
  kube::Overrides connection;
};

Result<> RefuseContradictions(const NodeFlags& flags) {
  if (flags.tls.cert_file.empty() != flags.tls.key_file.empty()) {
    return Misuse("--tls-cert-file and --tls-private-key-file go together", "", "give both");
  }
  if (flags.self_signed && !flags.tls.cert_file.empty()) {
    return Misuse("--tls-self-signed cannot go with --tls-cert-file", "", "leave out one");
  }
  if (flags.agent.kubelet.insecure && !flags.agent.kubelet.ca_file.empty()) {
    return Misuse("--kubelet-insecure-tls cannot go with --kubelet-ca", "", "leave out one");
  }
  return {};
}

Result<ExitCode> RunNode(NodeFlags& flags) {
  RETURN_IF_ERROR(RefuseContradictions(flags));
  if (flags.listen.empty()) flags.listen.emplace_back(kDefaultNodeSocket);
  for (const std::string& text : flags.listen) {
    const Result<serve::Address> address = serve::ParseAddress(text);
    RETURN_IF_ERROR(address);
    flags.agent.listen.push_back(*address);
  }
  if (flags.self_signed || !flags.tls.cert_file.empty()) flags.agent.tls = flags.tls;
  RETURN_IF_ERROR(node::RunAgent(flags.agent, [&] { return Connect(flags.connection); }));
  return ExitCode::kOk;
}

Command DefineNode(NodeFlags& flags) {
  Command command{
      .name = "node",
      .summary = "Serve a true /pods on a node, from its container runtime.",
      .details =
          "It serves /pods, /report, /metrics and /healthz, and never asks the API server for "
          "pods. On TCP it needs TLS, and checks its callers as the kubelet does.",
      .examples = {"node --kubeconfig /etc/truestatus/kubeconfig --kubelet https://10.0.0.7:10250",
                   "node --cri /run/crio/crio.sock --listen :10270 --tls-self-signed"}};
  node::AgentOptions& agent = flags.agent;
  command.Option(
      "--cri", "SOCKET", agent.cri,
      "The container runtime's socket. By default that of containerd, CRI-O, k3s or cri-dockerd.");
  command.Option("--kubelet", "URL", agent.kubelet.url, "This node's kubelet.");
  command.Option("--kubelet-ca", "FILE", agent.kubelet.ca_file,
                 "The authority of the kubelet's certificate, if it is not the cluster's");
  command.Switch("--kubelet-insecure-tls", agent.kubelet.insecure,
                 "Do not verify the kubelet's certificate");
  command.Option(
      "--listen", "ADDRESS", flags.listen,
      "unix:PATH or HOST:PORT; repeatable (default " + std::string(kDefaultNodeSocket) + ")");
  command.Option("--tls-cert-file", "FILE", flags.tls.cert_file, "The certificate to serve on TCP");
  command.Option("--tls-private-key-file", "FILE", flags.tls.key_file, "That certificate's key");
  command.Switch("--tls-self-signed", flags.self_signed, "Make up a certificate instead");
  command.Option("--client-ca-file", "FILE", flags.tls.client_ca_file,
                 "Know callers by the client certificates that this authority signs");
  command.Switch(
      "--evidence-by-uid", agent.evidence_by_uid,
      "Tell a pod's container states to any caller that knows its UID, with no credential");
  command.Option("--node-name", "NAME", agent.node_name,
                 "The Node that callers need rights on. By default the one that the pods name.");
  command.Option("--spec-cache", "FILE", agent.spec_cache,
                 "Keep the last known specs there, so as to start while the kubelet refuses");
  AddGraceFlag(command, agent.judging.grace);
  AddIgnoreFlag(command, agent.judging.ignores);
  AddConnectionFlags(command, flags.connection);
  return command;
}

const Verb kNodeVerb(7, DefineNode, RunNode);

}  // namespace
}  // namespace truestatus::cli
