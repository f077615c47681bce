#include "probe/incidents.hpp"

#include <algorithm>

namespace npemu {

void Incidents::hazard(std::string_view kind, Site site, Cycle cycle, const Describe& describe) {
    if (strict_) {
        fault(kind, site, cycle, describe());
        return;
    }
    const auto [place, is_new] = hazards_.try_emplace({site.me, site.pc, kind});
    Incident& first = place->second;
    first.count += is_new ? 0 : 1;
    if (is_new || cycle <= first.cycle) {
        Incident incident{std::string(kind), describe(), site, cycle, first.count};
        if (is_new || incident.order() < first.order()) {
            first = std::move(incident);
        }
    }
}

void Incidents::fault(std::string_view kind, Site site, Cycle cycle, std::string message) {
    Incident incident{std::string(kind), std::move(message), site, cycle};
    if (!fault_ || incident.order() < fault_->order()) {
        fault_ = std::move(incident);
    }
    on_fault_(cycle);
}

std::vector<Incident> Incidents::hazards() const {
    std::vector<Incident> all;
    all.reserve(hazards_.size());
    for (const auto& [key, incident] : hazards_) {
        all.push_back(incident);
    }
    std::sort(all.begin(), all.end(),
              [](const Incident& a, const Incident& b) { return a.order() < b.order(); });
    return all;
}

}  // namespace npemu
